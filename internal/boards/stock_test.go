package boards_test

import (
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestEveryParentInAChainFollowsAMarketsStock(t *testing.T) {
	t.Parallel()
	s := newShelves(t)
	inGermany := func(e oracle.Event) oracle.Event {
		e.Segment = oracle.Segment{"market": "de"}
		return e
	}
	stock := func(product string, inStock bool) {
		s.StopClock(s.Now.Add(time.Second))
		s.Book(inGermany(ts.Update(product, s.Now, ts.Fields{"inStock": inStock})))
	}
	expect := func(when, variants, want string) {
		t.Helper()
		s.Expect(when, ts.Spell(s.page(boards.Request{By: "units", Segments: []string{"market:de"}, Variants: variants}).Content), want)
	}
	// Counts go up four steps, so those of 1 stop at 5, and the others go to 6.
	for _, link := range []string{"12", "23", "34", "45", "56"} {
		s.Book(ts.Update(link[:1], s.Now, ts.Fields{"parentId": link[1:]}))
	}
	s.Book(inGermany(ts.Order("a", "1", 9, "", s.Now)), inGermany(ts.Order("b", "3", 7, "", s.Now)))
	expect("at first", "", "5 9, 6 7")
	expect("at first", "apart", "1 9, 3 7")

	stock("1", false)
	expect("5 still has its variant 4", "", "5 9, 6 7")
	stock("4", false)
	expect("5 has no variant left", "", "6 7")
	stock("2", false)
	expect("3 has no variant left", "apart", "")
	stock("2", true)
	expect("3 has one again", "apart", "3 7")
}
