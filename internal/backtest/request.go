package backtest

import (
	"cmp"
	"fmt"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// The list that is tried, and how many of its products count as shown, unless a request says otherwise.
const (
	DefaultList = "best-sellers"
	DefaultSize = 10
)

// MaxSize is that of the largest page.
const MaxSize = 100

// warmUpDays are not predicted by default, since every list is still guessing then.
const warmUpDays = 30

// Request is a backtest as a user asks for it. Empty texts take their defaults.
type Request struct {
	List            string
	Change          ranking.ListChange // tried, and not stored
	From, To        string
	Category, Brand string
	Segments        []string
	Size            int
	// Progress, if set, is told how many days there are. What it returns is told of each that is done.
	Progress func(stage string, total int64) (advance func(int64))
}

// plan returns the list to try, its query of today, and the days to predict.
func (r Request) plan(state *mirror.State, l *ledger.Ledger) (list ranking.List, q boards.Query, days ranking.Span, err error) {
	if r.Size < 1 || r.Size > MaxSize {
		return list, q, days, &boards.BadParameter{Name: "size", Reason: fmt.Sprintf("must be between 1 and %d", MaxSize)}
	}
	q, err = boards.Request{List: cmp.Or(r.List, DefaultList), Category: r.Category, Brand: r.Brand, Segments: r.Segments}.Query(state, l.Calendar, l.Now())
	if err != nil {
		return list, q, days, err
	}
	list, _ = state.Lists.Named(q.List.Name)
	if list, err = list.Changed(r.Change, state.Weights); err != nil {
		return list, q, days, &boards.BadParameter{Name: "list", Reason: "cannot be tried so: " + err.Error()}
	}
	days, err = r.days(state.Days(), q.Span.Last-1)
	return list, q, days, err
}

// days defaults to the last year of the days with counts.
func (r Request) days(counted []ranking.Day, yesterday ranking.Day) (days ranking.Span, err error) {
	bad := func(name, reason string) (ranking.Span, error) {
		return days, &boards.BadParameter{Name: name, Reason: reason}
	}
	history := ranking.Span{First: yesterday, Last: yesterday}
	if len(counted) > 0 {
		history = ranking.Span{First: counted[0], Last: min(counted[len(counted)-1], yesterday)}
	}
	if days.Last = history.Last; r.To != "" {
		if days.Last, err = ranking.ParseDay(r.To); err != nil {
			return bad("to", err.Error())
		}
	}
	if days.First = history.First + warmUpDays; days.First > days.Last {
		days.First = min(history.First+1, days.Last)
	}
	if days.First = max(days.First, days.Last-ranking.MaxSpanDays+1); r.From != "" {
		if days.First, err = ranking.ParseDay(r.From); err != nil {
			return bad("from", err.Error())
		}
		if r.To == "" {
			days.Last = min(max(days.Last, days.First), days.First+ranking.MaxSpanDays-1)
		}
	}
	switch {
	case days.First > yesterday && r.From != "":
		return bad("from", "must be a day that has ended")
	case days.Last > yesterday:
		return bad("to", "must be a day that has ended")
	case days.Days() < 1 || days.Days() > ranking.MaxSpanDays:
		return bad("to", fmt.Sprintf("must not be before from, and together they may span at most %d days", ranking.MaxSpanDays))
	}
	return days, nil
}
