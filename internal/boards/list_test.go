package boards_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// shelves is a shop whose lists are read through one service, so that they are mended and not made anew.
type shelves struct {
	*ts.Shop
	t       *testing.T
	service *boards.Service
}

func newShelves(t *testing.T) shelves {
	s := ts.New(t, "UTC")
	s.StopClock(s.Noon(s.Today - 10))
	return shelves{s, t, boards.New(s.Mirror, nil, 100)}
}

// orders returns some orders of a product, which are called product/age/0 and so on.
func (s shelves) orders(product string, age ranking.Day, count int) (events []oracle.Event) {
	for i := range count {
		events = append(events, ts.Order(fmt.Sprintf("%s/%d/%d", product, age, i), product, 1, "", s.Noon(s.Today-age)))
	}
	return events
}

func (s shelves) page(r boards.Request) *boards.Page {
	s.t.Helper()
	state := s.State()
	q, err := r.Query(state, s.Ledger.Calendar, s.Now)
	s.Must(err)
	q.Explained = true
	page, err := s.service.Page(s.t.Context(), state, q, 0, 100, boards.Trusted)
	s.Must(err)
	return page
}

// expect compares a list with its half-life, and then each product with its value, or with 0 if it is filled in.
func (s shelves) expect(r boards.Request, halfLife float64, want ...any) {
	s.t.Helper()
	page := s.page(r)
	same := page.HalfLifeDays == halfLife && len(page.Content) == len(want)/2
	var got strings.Builder
	for i, item := range page.Content {
		fmt.Fprint(&got, item.ProductID, " ", item.Score, ", ")
		value, _ := strconv.ParseFloat(item.Score.String(), 64)
		if same {
			wanted, _ := strconv.ParseFloat(fmt.Sprint(want[2*i+1]), 64)
			same = item.ProductID == want[2*i] && math.Abs(value-wanted) <= 1e-6*wanted && item.Filled == (wanted == 0)
		}
	}
	if !same {
		s.t.Errorf("%+v: half-life %v and %s want %v and %v", r, page.HalfLifeDays, &got, halfLife, want)
	}
}

func (s shelves) fold() int {
	s.t.Helper()
	stored, err := s.Ledger.FoldLists(s.t.Context())
	s.Must(err)
	return stored
}

func TestAListDecaysWithAndWithoutStoredFolds(t *testing.T) {
	t.Parallel()
	for _, stores := range []bool{false, true} {
		s := newShelves(t)
		_, err := s.Ledger.SetList(t.Context(), "fast", ranking.ListChange{Weights: "order=1", HalfLife: "3"}, "test")
		s.Must(err)
		fast := boards.Request{List: "fast", NoFill: true}
		at := func(age float64) float64 { return math.Exp2(-age / 3) }
		s.Book(s.orders("a", 3, 2)...)
		s.Book(append(s.orders("b", 0, 1), s.orders("c", 1, 1)...)...)
		s.Book(append(s.orders("c", 300, 1), append(s.orders("old", 364, 1), s.orders("older", 365, 1)...)...)...)
		if stores && (s.fold() == 0 || s.fold() != 0) {
			t.Error("the folds are not stored exactly once")
		}
		s.expect(fast, 3, "a", 1, "b", 1, "c", at(1), "old", at(364))

		// What is left of c is a 10^30th of what is taken back.
		s.Book(ts.Cancel("c/1/0", s.Now), ts.Cancel("a/3/0", s.Now))
		s.Book(s.orders("late", 6, 1)...)
		s.expect(fast, 3, "b", 1, "a", at(3), "late", at(6), "c", at(300), "old", at(364))

		s.StopClock(s.Noon(s.Today + 2))
		s.expect(fast, 3, "b", at(2), "a", at(5), "late", at(8), "c", at(302))
		fast.Date = (s.Today - 3).String()
		s.expect(fast, 3, "a", at(2), "late", at(5), "c", at(299), "old", at(363), "older", at(364))
	}
}

func TestEachShelfChoosesItsHalfLifeAndIsFilled(t *testing.T) {
	t.Parallel()
	s := newShelves(t)
	best := boards.Request{List: "best-sellers"}
	for i := range 10 {
		s.Book(append(s.orders(strconv.Itoa(i), 1, 12), ts.Update(strconv.Itoa(i), s.Now, ts.Fields{"categories": []string{"Busy"}}))...)
	}
	for _, id := range []string{"twice", "once", "seen", "gone"} {
		s.Book(ts.Update(id, s.Now, ts.Fields{"categories": []string{"Quiet"}, "inStock": id != "gone"}))
	}
	s.Book(append(append(s.orders("twice", 90, 2), s.orders("once", 0, 1)...), ts.View("seen", s.Now), ts.View("gone", s.Now))...)
	quiet := boards.Request{List: "best-sellers", Category: "Quiet"}
	s.expect(quiet, 90, "twice", 1, "once", 0, "seen", 0)

	// Twelve orders of yesterday are worth 9.5 at three days, and 10.9 at seven.
	for _, step := range []struct {
		age      ranking.Day
		halfLife float64
	}{{0, 7}, {2, 3}} {
		for i := range 10 {
			s.Book(s.orders(strconv.Itoa(i), step.age, 1)...)
		}
		if got := s.page(best).HalfLifeDays; got != step.halfLife {
			t.Errorf("after orders of %d days ago the half-life is %v, want %v", step.age, got, step.halfLife)
		}
	}
	s.Book(ts.Order("again", "once", 1, "", s.Now))
	s.expect(quiet, 90, "once", 2, "twice", 1, "seen", 0)
}

func TestNewArrivalsGoByTheirLaunchOrTheirFirstCount(t *testing.T) {
	t.Parallel()
	s := newShelves(t)
	for id, firstSeen := range map[string]ranking.Day{"new": 29, "old": 30, "ancient": 500, "relaunched": 500, "dated": 0, "coming": 0} {
		s.Book(ts.View(id, s.Noon(s.Today-firstSeen)), ts.View(id, s.Now))
	}
	for id, age := range map[string]ranking.Day{"relaunched": 3, "dated": 30, "coming": -1} {
		s.Book(ts.Update(id, s.Now, ts.Fields{"launchedAt": (s.Today - age).String()}))
	}
	s.fold()
	s.expect(boards.Request{List: "new-arrivals"}, 90, "new", 0.1+0.1*math.Exp2(-29.0/90), "relaunched", 0.1)
}
