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

// MaxSize is the size of the API's largest page.
const MaxSize = 100

// warmUpDays at the start of a shop's history are left out by default, because no list has much to go on then.
const warmUpDays = 30

// Request is a backtest as a user asks for it. Empty texts take their defaults.
type Request struct {
	List            string
	Change          ranking.ListChange // tried, and not stored
	From, To        string
	Category, Brand string
	Segments        []string
	Size            int
	// Progress, if set, is called once with the number of days. The function that it returns is called after each day.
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
		return list, q, days, &boards.BadParameter{Name: "list", Reason: "cannot be changed that way: " + err.Error()}
	}
	q.List = boards.OfList(list, q.Span.Last).List // which has the tried condition on launches
	days, err = r.days(state.Days(), q.Span.Last-1)
	return list, q, days, err
}

// days returns the days to predict. By default they are the last year of the counted days, without the warm-up.
func (r Request) days(counted []ranking.Day, yesterday ranking.Day) (days ranking.Span, err error) {
	bad := func(name, reason string) (ranking.Span, error) {
		return days, &boards.BadParameter{Name: name, Reason: reason}
	}
	history := ranking.Span{First: yesterday, Last: yesterday}
	if len(counted) > 0 {
		history = ranking.Span{First: counted[0], Last: min(counted[len(counted)-1], yesterday)}
	}
	if r.From != "" {
		if days.First, err = ranking.ParseDay(r.From); err != nil {
			return bad("from", err.Error())
		}
	}
	switch {
	case r.To != "":
		if days.Last, err = ranking.ParseDay(r.To); err != nil {
			return bad("to", err.Error())
		}
	case r.From != "":
		days.Last = min(max(history.Last, days.First), days.First+ranking.MaxSpanDays-1)
	default:
		days.Last = history.Last
	}
	if r.From == "" {
		days.First = history.First + warmUpDays
		if days.First > days.Last { // too short a history for a warm-up
			days.First = min(history.First+1, days.Last)
		}
		days.First = max(days.First, days.Last-ranking.MaxSpanDays+1)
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
