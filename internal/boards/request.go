package boards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Request is a board as a user asks for it, over HTTP or on the command line. Empty fields take their defaults.
type Request struct {
	Period, Date, Hour, From, To           string
	By, Category, Brand, Include, Variants string
	Weights                                string // changes to the shop's, as in "view=0.2"
	List                                   string // the name of a list, in place of a period
	NoFill                                 bool
	Segments                               []string // as in "market:de"
}

// BadParameter names the field of a Request that is wrong.
type BadParameter struct{ Name, Reason string }

func (b *BadParameter) Error() string { return b.Name + " " + b.Reason }

func bad(name string, reason any) error { return &BadParameter{name, fmt.Sprint(reason)} }

// Query returns the board that r asks for at a time, or a *BadParameter or a ledger.NoSuchList.
func (r Request) Query(state *mirror.State, calendar ranking.Calendar, now time.Time) (Query, error) {
	q, err := r.period(state, calendar, now)
	if r.List != "" {
		q, err = r.list(state, calendar.Day(now))
	}
	if err != nil {
		return q, err
	}
	if q.By, err = ranking.ParseMeasure(cmp.Or(r.By, string(ranking.ByScore))); err != nil {
		return q, bad("by", err)
	}
	q.Group = mirror.Group{Category: event.CleanCategory(r.Category), Brand: strings.TrimSpace(r.Brand)}
	if q.Segment, err = ranking.ParseFilter(r.Segments...); err != nil {
		return q, bad("segment", err)
	}
	if !strings.EqualFold(r.Include, "listed") {
		q.Include = Include(strings.ToLower(r.Include))
	}
	if q.Apart, q.Weights = strings.EqualFold(r.Variants, "apart"), r.Weights; q.Weights != "" {
		if _, err = state.Weights.With(r.Weights); err != nil {
			return q, bad("weights", "are wrong: "+err.Error())
		}
	}
	switch {
	case q.By != ranking.ByScore && q.Period == ranking.Trending:
		return q, bad("by", "must be score on the trending board")
	case q.By != ranking.ByScore && q.Weights != "":
		return q, bad("weights", "apply only to boards by score")
	case r.Variants != "" && !q.Apart && !strings.EqualFold(r.Variants, "together"):
		return q, bad("variants", "must be together or apart")
	case r.Category != "" && (q.Group.Category == "" || len(r.Category) > event.MaxNameBytes):
		return q, bad("category", "is not the name of a category")
	case r.Brand != "" && (q.Group.Brand == "" || len(r.Brand) > event.MaxNameBytes):
		return q, bad("brand", "is not the name of a brand")
	case !slices.Contains([]Include{Listed, Unblocked, All}, q.Include):
		return q, bad("include", "must be listed, unblocked or all")
	}
	return q, nil
}

func (r Request) period(state *mirror.State, calendar ranking.Calendar, now time.Time) (q Query, err error) {
	if r.From != "" || r.To != "" {
		return r.span()
	}
	period := ranking.Daily
	if r.Hour != "" {
		period = ranking.Hourly
	}
	if period, err = ranking.ParsePeriod(cmp.Or(r.Period, string(period))); err != nil {
		return q, bad("period", err)
	}
	q = Current(state, calendar, period, now)
	switch {
	case r.Date != "" && q.Hour != 0:
		return q, bad("date", "does not apply to a board of hours; give hour")
	case r.Hour != "" && q.Hour == 0:
		return q, bad("hour", "applies only to the hourly and trending boards")
	case r.Date != "":
		date, err := ranking.ParseDay(r.Date)
		if err != nil {
			return q, bad("date", err)
		}
		q.Span = period.Span(date)
	case r.Hour != "":
		at, readable := parseHour(r.Hour, calendar)
		if !readable {
			return q, bad("hour", fmt.Sprintf("must be an hour such as 2026041510, or an RFC 3339 time, not %.40q", r.Hour))
		}
		q.Hour = calendar.Hour(at)
		if q.NeedsDroppedHours(calendar, now) {
			return q, bad("hour", "reaches back past the 7 days for which hours are kept")
		}
	}
	return q, nil
}

func (r Request) list(state *mirror.State, day ranking.Day) (q Query, err error) {
	list, found := state.Lists.Named(r.List)
	if !found {
		return q, ledger.NoSuchList{Name: r.List}
	}
	if r.Period+r.Hour+r.From+r.To+r.By+r.Weights != "" {
		return q, bad("list", "cannot be given together with period, hour, from, to, by or weights")
	}
	if today := day; r.Date != "" {
		if day, err = ranking.ParseDay(r.Date); err != nil {
			return q, bad("date", err)
		} else if day > today {
			return q, bad("date", "of a list cannot be after today")
		}
	}
	q = OfList(list, day)
	q.List.Fill = !r.NoFill
	return q, nil
}

func (r Request) span() (q Query, err error) {
	q.Period = ranking.Custom
	if r.Period != "" || r.Date != "" || r.Hour != "" {
		return q, bad("from", "and to cannot be given together with period, date or hour")
	}
	if q.Span.First, err = ranking.ParseDay(r.From); err != nil {
		return q, bad("from", err)
	}
	if q.Span.Last, err = ranking.ParseDay(r.To); err != nil {
		return q, bad("to", err)
	}
	if days := q.Span.Days(); days < 1 || days > ranking.MaxSpanDays {
		return q, bad("to", fmt.Sprintf("must not be before from, and together they may span at most %d days", ranking.MaxSpanDays))
	}
	return q, nil
}

func parseHour(text string, calendar ranking.Calendar) (time.Time, bool) {
	if clock, err := time.Parse("2006010215", text); err == nil && len(text) == 10 {
		return calendar.Instant(clock), true
	}
	// A + that was not escaped in a URL arrives as a space.
	if at := strings.LastIndexByte(text, ' '); at > len(time.DateOnly) {
		text = text[:at] + "+" + text[at+1:]
	}
	at, readable := event.ParseTime(text, calendar)
	return at, readable && strings.Contains(text, "-")
}
