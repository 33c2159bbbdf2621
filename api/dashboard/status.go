package dashboard

import (
	"context"
	"net/http"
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

// checkLifetime is how long one look at the servers answers all callers. A replica that nobody asks looks at none.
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
	Timezone string      `json:"timezone"`
	Currency string      `json:"currency,omitempty"`
	Healthy  bool        `json:"healthy"`
	Boards   []boardAge  `json:"boards"`

	// These need a read key: lag tells how busy the shop is, and the others name its servers.
	Lag           *int64           `json:"lag,omitempty"`
	Problems      []string         `json:"problems,omitempty"`
	Troubles      []ledger.Trouble `json:"troubles,omitempty"`
	TemporalUIURL string           `json:"temporalUiUrl,omitempty"`
}

// boardAge says no more than a page's aggregatedAt does.
type boardAge struct {
	Period     ranking.Period `json:"period"`
	AgeSeconds *int64         `json:"ageSeconds"` // null for a board without data
}

func (a *API) status(w http.ResponseWriter, r *http.Request) error {
	state := a.mirror.State()
	if state == nil {
		return reply.Unavailable("the boards have not been loaded yet")
	}
	found, err := a.checks.Get(r.Context(), struct{}{}, 0, a.check)
	if err != nil {
		return err
	}
	calendar, now, problems := a.mirror.Ledger.Calendar, a.mirror.Ledger.Now(), found.Problems(health.DefaultLimits)
	trusted := route.CallerOf(r).Can(route.Read)
	s := status{
		Today: calendar.Day(now), Timezone: calendar.Zone.String(), Currency: state.Currency,
		Healthy: len(problems) == 0, Boards: ages(state, calendar, now, trusted || a.settings.PublicScores),
	}
	if trusted {
		s.Problems, s.Troubles, s.TemporalUIURL = problems, found.Ledger.Troubles, a.settings.TemporalUIURL
		if kafka := found.Kafka; kafka != nil && kafka.Up() {
			s.Lag = &kafka.Lag
		}
	}
	return reply.Success(w, http.StatusOK, s)
}

// ages says how long ago each current board last changed or was built. Unless exact, they follow the clock alone.
func ages(state *mirror.State, calendar ranking.Calendar, now time.Time, exact bool) []boardAge {
	var list []boardAge
	for _, rule := range ranking.Periods {
		if !rule.Live && !rule.Published() {
			continue
		}
		i := len(list)
		list = append(list, boardAge{Period: rule.Period})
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
