package dashboard

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/cache"
	"github.com/shelfrank/shelfrank/internal/health"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// checkLifetime is how long the result of a health check is reused. A replica checks only when it is asked.
const checkLifetime = 5 * time.Second

func newChecks() *cache.Cache[struct{}, health.Report] {
	return cache.New(cache.Config[struct{}, health.Report]{MaxWeight: 4, TTL: func(health.Report) time.Duration { return checkLifetime }})
}

// check never fails, so that a server that is down is not asked more often than one that is up.
func (a *API) check(ctx context.Context) (health.Report, error) {
	return a.checker.Check(ctx), nil
}

type status struct {
	Today    ranking.Day `json:"today"`
	Hour     time.Time   `json:"hour"` // the start of the present one
	Timezone string      `json:"timezone"`
	Currency string      `json:"currency,omitempty"`
	Healthy  bool        `json:"healthy"`
	Boards   []boardAge  `json:"boards"`
	// Data is absent while nothing is counted.
	Data *dataDays `json:"data,omitempty"`
	// StaleSeconds is how long the ledger has been out of reach, as on a page.
	StaleSeconds int `json:"staleSeconds,omitempty"`

	// These need a read key: lag shows how busy the shop is, and the others name its servers.
	Lag           *int64           `json:"lag,omitempty"`
	Problems      []string         `json:"problems,omitempty"`
	Troubles      []ledger.Trouble `json:"troubles,omitempty"`
	TemporalUIURL string           `json:"temporalUiUrl,omitempty"`
}

// boardAge gives away no more than a page of that board does.
type boardAge struct {
	Period     ranking.Period `json:"period"`
	AgeSeconds *int64         `json:"ageSeconds"`  // null for a board without data
	To         ranking.Day    `json:"to,omitzero"` // the last day of the board that is given when no date is asked for
}

// dataDays are the first and the last day on which anything is counted.
type dataDays struct {
	From ranking.Day `json:"from"`
	To   ranking.Day `json:"to"`
}

func (a *API) status(w http.ResponseWriter, r *http.Request) error {
	state := a.mirror.State()
	if state == nil {
		return reply.ErrStarting
	}
	found, err := a.checks.Get(r.Context(), struct{}{}, 0, a.check)
	if err != nil {
		return err
	}
	calendar, now, problems := a.mirror.Ledger.Calendar, a.mirror.Ledger.Now(), found.Problems(health.DefaultLimits)
	trusted := route.CallerOf(r).Can(route.Read)
	exact := trusted || a.settings.PublicScores
	s := status{
		Today: calendar.Day(now), Hour: calendar.Start(calendar.Hour(now)), Timezone: calendar.Zone.String(), Currency: state.Currency,
		Healthy: len(problems) == 0, Boards: ages(state, calendar, now, exact),
		Data: daysWithData(state, calendar.Day(now), exact), StaleSeconds: int(a.mirror.Staleness() / time.Second),
	}
	if trusted {
		s.Problems, s.Troubles, s.TemporalUIURL = problems, found.Ledger.Troubles, a.settings.TemporalUIURL
		if kafka := found.Kafka; kafka != nil && kafka.Up() {
			s.Lag = &kafka.Lag
		}
	}
	return reply.Success(w, http.StatusOK, s)
}

// daysWithData leaves today out unless exact, so that polling cannot show when an event arrives.
func daysWithData(state *mirror.State, today ranking.Day, exact bool) *dataDays {
	days := slices.DeleteFunc(state.Days(), func(day ranking.Day) bool { return !exact && day >= today })
	if len(days) == 0 {
		return nil
	}
	return &dataDays{days[0], days[len(days)-1]}
}

// ages says how long ago each current board last changed or was built. Unless exact, they follow the clock alone.
func ages(state *mirror.State, calendar ranking.Calendar, now time.Time, exact bool) []boardAge {
	var list []boardAge
	for _, rule := range ranking.Periods {
		if !rule.Live && !rule.Published() {
			continue
		}
		i := len(list)
		list = append(list, boardAge{Period: rule.Period, To: boards.Current(state, calendar, rule.Period, now).Span.Last})
		newest, built := state.Newest(rule.Period)
		switch changed := state.Changed(state.Formula(rule.Period.At(calendar, now), "")); {
		case !exact && (built || rule.Live):
			list[i].AgeSeconds = secondsSince(boards.PublicTime(now), now)
		case built:
			list[i].AgeSeconds = secondsSince(newest.AggregatedAt, now)
		case rule.Live && changed > 0:
			list[i].AgeSeconds = secondsSince(changed.Time(), now)
		}
	}
	return list
}

func secondsSince(then, now time.Time) *int64 { return new(int64(max(now.Sub(then), 0) / time.Second)) }
