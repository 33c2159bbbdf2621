package ledger_test

import (
	"testing"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ranking"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestAListStaysRightWhenTheJournalIsPrunedBehindAStoredFold(t *testing.T) {
	t.Parallel()
	s := ts.New(t, "UTC")
	s.StopClock(s.Noon(s.Today - 10))
	_, err := s.Ledger.SetList(t.Context(), "fast", ranking.ListChange{Weights: "order=1", HalfLife: "1"}, "test")
	s.Must(err)
	foldAndPrune := func(folds bool) {
		if folds {
			_, err := s.Ledger.FoldLists(t.Context())
			s.Must(err)
		}
		s.Must(s.Ledger.Upkeep(t.Context()))
		s.Must(s.Ledger.PruneJournalNow(t.Context()))
	}
	const entries = `select count(*) from journal where grain = 'day'`
	s.Book(ts.Order("1", "a", 1, "", s.Noon(s.Today-1)), ts.Order("2", "b", 1, "", s.Noon(s.Today-1)))
	foldAndPrune(true)

	s.Book(ts.Order("3", "late", 1, "", s.Noon(s.Today-2)), ts.Cancel("2", s.Now), ts.Order("4", "c", 1, "", s.Now))
	s.StopClock(s.Noon(s.Today + 1))
	foldAndPrune(false)
	s.Expect("the entries that the folds lack", s.SQL(entries), "2")
	s.Expect("the list", s.Board(boards.Request{List: "fast", NoFill: true}), "c 0.5, a 0.25, late 0.125")

	foldAndPrune(true)
	s.Expect("the entries once they are folded", s.SQL(entries), "0")
}
