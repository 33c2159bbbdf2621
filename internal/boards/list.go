package boards

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// ListQuery is the part of a Query that names a list. Its day is the last of the query's span.
type ListQuery struct {
	Name string
	// Fill makes up a list that runs short.
	Fill bool

	launchedWithin int
	wholeShop      bool // it counts in the whole shop, though it is shown in the query's segment
	atStart        bool // as it stood when the day began
}

// OfList returns the query of a list on a day, in the whole shop and without filling.
func OfList(list ranking.List, day ranking.Day) Query {
	return Query{
		Timeframe: ranking.Timeframe{Period: ranking.OfList, Span: ranking.Span{First: day - ranking.ListDays + 1, Last: day}},
		By:        ranking.ByScore, List: ListQuery{Name: list.Name, launchedWithin: list.LaunchedWithin},
	}
}

func (q Query) isList() bool { return q.List.Name != "" }

func (q Query) shelf() mirror.Shelf {
	shelf := mirror.Shelf{List: q.List.Name, LaunchedWithin: q.List.launchedWithin, Day: q.Span.Last, Segment: q.Segment, Group: q.Group, Apart: q.Apart}
	if q.List.wholeShop {
		shelf.Segment = ""
	}
	return shelf
}

// fillers returns the lists that make up q's, in turn. They keep its group, its condition on launches, and what its segment shows.
func (q Query) fillers(lists ranking.Lists) (fillers []Query) {
	own, _ := lists.Named(q.List.Name)
	popular, _ := lists.Named(ranking.Popular)
	if popular.Private && !own.Private {
		popular = own // or its order would show
	}
	q.List.Fill, q.Explained = false, false
	for _, name := range slices.Compact([]string{own.Name, popular.Name}) {
		q.List.Name = name
		for _, wholeShop := range slices.Compact([]bool{false, q.Segment != ""}) {
			q.List.wholeShop = wholeShop
			fillers = append(fillers, q)
		}
	}
	return fillers[1:]
}

// filled returns q's list, made up to the service's depth if there are products enough.
func (s *Service) filled(ctx context.Context, state *mirror.State, q Query, caller Caller) (*Board, error) {
	q.List.Fill = false
	own, err := s.Board(ctx, state, q, caller)
	if err != nil || len(own.Entries) >= s.Depth {
		return own, err
	}
	board := &Board{
		Entries: slices.Clone(own.Entries), Explanations: own.Explanations, Formula: own.Formula, Weights: own.Weights,
		WindowDays: own.WindowDays, AggregatedAt: own.AggregatedAt, HalfLife: own.HalfLife, day: own.day,
	}
	taken := map[string]bool{}
	for _, e := range own.Entries {
		taken[e.ID] = true
	}
	for _, filler := range q.fillers(state.Lists) {
		if len(board.Entries) == s.Depth {
			break
		}
		from, err := s.Board(ctx, state, filler, caller)
		if err != nil {
			return nil, err
		}
		for _, e := range from.Entries {
			if !taken[e.ID] && len(board.Entries) < s.Depth {
				taken[e.ID], board.Entries, board.Filled = true, append(board.Entries, mirror.Entry{Product: e.Product, ID: e.ID}), board.Filled+1
			}
		}
	}
	return board, nil
}

// showPoints spells a list's points, which may be far below 1, to eight digits.
func showPoints(points float64) json.Number {
	return json.Number(strconv.FormatFloat(points, 'g', 8, 64))
}
