package backtest_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/backtest"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// orders returns some orders of a product in a market.
func orders(s *ts.Shop, market, product string, day ranking.Day, count int) (events []oracle.Event) {
	for i := range count {
		e := ts.Order(fmt.Sprintf("%s/%s/%d/%d", market, product, day, i), product, 1, "", s.Noon(day))
		e.Segment = map[string]string{"market": market}
		events = append(events, e)
	}
	return events
}

// newShop stops the clock at noon, so that no order at today's noon is in the future and no midnight falls within a test.
func newShop(t *testing.T) *ts.Shop {
	s := ts.New(t, "UTC")
	s.StopClock(s.Noon(s.Today))
	return s
}

func run(t *testing.T, s *ts.Shop, r backtest.Request) *backtest.Report {
	t.Helper()
	report, err := backtest.Run(t.Context(), s.Ledger, s.State(), r)
	s.Must(err)
	return report
}

// Each list is read before its day's events exist, so a backtest that agrees with it has not looked at them, or at any later.
func TestEveryMorningIsTheListBeforeThatDaysEvents(t *testing.T) {
	t.Parallel()
	s, random := newShop(t), rand.New(rand.NewPCG(1, 2))
	for name, change := range map[string]ranking.ListChange{
		"fast": {Weights: "order=1", HalfLife: "0.5", MinOrders: new(3)}, "new": {LaunchedWithin: new(4)}, "lent": {Weights: "order=1", Borrow: new(2)},
	} {
		_, err := s.Ledger.SetList(t.Context(), name, change, "test")
		s.Must(err)
	}
	first := s.Today - 400
	for i := range 40 {
		fields := ts.Fields{"categories": []string{fmt.Sprint("c", i%3)}}
		switch i % 10 {
		case 1:
			fields["parentId"] = fmt.Sprint(i - 1)
		case 2:
			fields["launchedAt"] = s.Noon(first + 366)
		}
		s.Book(ts.Update(fmt.Sprint(i), s.Noon(first), fields))
	}
	var requests []backtest.Request
	for _, list := range []string{"best-sellers", "fast", "new", "lent"} {
		requests = append(requests, backtest.Request{List: list}, backtest.Request{List: list, Segments: []string{"market:de"}},
			backtest.Request{List: list, Segments: []string{"market:de"}, Category: "c2"})
	}

	// The first days leave the year during the later ones, and a rush on one day shortens the half-life of the next.
	mornings, halfLives := make([]strings.Builder, len(requests)), map[float64]bool{}
	for n, offset := range []ranking.Day{0, 1, 2, 3, 200, 362, 363, 364, 365, 366, 367, 368, 370} {
		day := first + offset
		for i, r := range requests {
			if page := s.Page(boards.Request{List: r.List, Date: day.String(), Segments: r.Segments, Category: r.Category}); offset >= 200 {
				ids := ts.Join(page.Content[:min(len(page.Content), 12)], func(item boards.Item) string { return item.ProductID })
				fmt.Fprintln(&mornings[i], day, page.HalfLifeDays, ids)
				halfLives[page.HalfLifeDays] = true
			}
		}
		events := orders(s, "de", "5", day, 1)
		for i := range 14 {
			product, count := fmt.Sprint(2*n+i), random.IntN(3)
			if offset == 364 {
				count += 14
			}
			events = append(append(events, orders(s, "uk", product, day, count)...), ts.Views(random.IntN(3), fmt.Sprint(random.IntN(40)), s.Noon(day))...)
			if product != "5" && random.IntN(6) == 0 {
				events = append(events, orders(s, "de", product, day, 1+random.IntN(2))...)
			}
		}
		s.Book(events...)
	}
	if !halfLives[3] || !halfLives[90] {
		t.Errorf("the half-lives were only %v", halfLives)
	}
	for i, r := range requests {
		r.Size, r.From = 12, (first + 200).String()
		var got strings.Builder
		for _, day := range run(t, s, r).Days {
			fmt.Fprintln(&got, day.Date, day.HalfLifeDays, ts.Join(day.Top, func(id string) string { return id }))
		}
		s.Expect(fmt.Sprint(r.List, r.Segments, r.Category), got.String(), mornings[i].String())
	}
}

func TestWhatEachTopCatches(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	day := s.Today - 5
	// Each product leads the window that reaches back just to its day. On the day itself, they sell 1, 2, 3 and so on.
	for i, age := range []ranking.Day{1, 7, 30, 90, 91} {
		s.Book(append(orders(s, "de", fmt.Sprint(int(age)), day-age, 2+i), orders(s, "de", fmt.Sprint(int(age)), day, 1+i)...)...)
	}
	for _, id := range []string{"postage", "hidden"} {
		s.Book(append(orders(s, "de", id, day-1, 20), orders(s, "de", id, day, 20)...)...)
	}
	s.Book(ts.Update("hidden", s.Now, ts.Fields{"hidden": true}), ts.Update("7", s.Now, ts.Fields{"inStock": false}))
	s.Book(ts.Update("red", s.Now, ts.Fields{"parentId": "shoe"}), ts.Update("blue", s.Now, ts.Fields{"parentId": "shoe"}))
	for i := range 6 {
		s.Book(ts.Order(fmt.Sprint(i), "red", 1, "", s.Noon(day)), ts.Order(fmt.Sprint(i), "blue", 1, "", s.Noon(day)))
	}
	s.Must(s.Ledger.SetBlocked(t.Context(), "postage", true, "test"))

	request := backtest.Request{Size: 1, From: day.String()}
	report := run(t, s, request)
	s.Expect("catch", fmt.Sprint(report.Catch, report.Days[0].Top), "{21 map[30Days:3 90Days:4 allTime:5 hindsight:6 list:3 week:2 yesterday:1]} [30]")
	s.Expect("rate", fmt.Sprintf("%.4f %s", report.CatchRates[backtest.TheList], report.BestWindow().Name), "0.1429 allTime")
	request.Change.HalfLife = "1"
	s.Expect("with another half-life", fmt.Sprint(run(t, s, request).Days[0].Top), "[1]")
	s.Expect("by default", fmt.Sprint(run(t, s, backtest.Request{Size: 1}).From), fmt.Sprint(day-91+30))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done := 0
	_, err := backtest.Run(ctx, s.Ledger, s.State(), backtest.Request{Size: 1, Progress: func(string, int64) func(int64) {
		return func(int64) { done++; cancel() }
	}})
	if !errors.Is(err, context.Canceled) || done != 1 {
		t.Errorf("a cancelled backtest did %d days and returned %v", done, err)
	}
}

func TestASegmentBorrowsFromTheWholeShop(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	_, err := s.Ledger.SetList(t.Context(), "lent", ranking.ListChange{Weights: "order=1", HalfLife: "1", MinOrders: new(2), Borrow: new(2)}, "test")
	s.Must(err)
	service := boards.New(s.Mirror, nil, 3) // one throughout, so that it has to follow the changes
	top := func(segments ...string) string {
		state := s.State()
		q, err := boards.Request{List: "lent", Segments: segments}.Query(state, s.Ledger.Calendar, s.Now)
		s.Must(err)
		page, err := service.Page(t.Context(), state, q, 0, 3, boards.Trusted)
		s.Must(err)
		return ts.Spell(page.Content)
	}
	s.Book(append(orders(s, "uk", "hit", s.Today-1, 60), orders(s, "de", "own", s.Today, 5)...)...)
	s.Expect("while the whole shop's tenth is below 10", top("market:de"), "hit 6, own 5")
	for i := range 9 {
		s.Book(orders(s, "uk", fmt.Sprint(i), s.Today-1, 40)...)
	}
	s.Expect("once it is 20", top("market:de"), "own 5, hit 3, 0 2")
	s.Expect("the whole shop", top(), "hit 30, 0 20, 1 20")
	_, err = s.Ledger.FoldLists(t.Context())
	s.Must(err)
	s.Expect("from stored folds", s.Board(boards.Request{List: "lent", Segments: []string{"market:de"}})[:17], "own 5, hit 3, 0 2")
}
