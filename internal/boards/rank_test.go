package boards_test

import (
	"testing"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/mirror"
)

// `top --all` asks for the previous rank of every row. With a search for each, this would take some 10^12 steps.
func TestEveryRankOfAVeryDeepBoard(t *testing.T) {
	const depth = 1_500_000
	board := &boards.Board{Entries: make([]mirror.Entry, depth)}
	for i := range board.Entries {
		board.Entries[i].Product = cells.Product(depth - i)
	}
	for p := 1; p <= depth+1; p++ {
		if got := board.Rank(cells.Product(p)); got != depth+1-p {
			t.Fatalf("product %d has rank %d", p, got)
		}
	}
}
