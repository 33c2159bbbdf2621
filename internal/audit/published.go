package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/builds"
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

func (in inspection) publishedBoards(ctx context.Context) error {
	for _, edition := range (builds.Builder{Ledger: in.Ledger, State: in.state}).Due(time.Now()) {
		if _, built := in.state.Publication(edition); !built {
			in.waits("boards", edition.String(), "not built yet; the next refresh builds it")
		}
	}
	slices.SortFunc(in.snapshot.Published, func(a, b ledger.Publication) int {
		return cmp.Or(cmp.Compare(a.Edition.Last, b.Edition.Last), cmp.Compare(a.Edition.Period, b.Edition.Period))
	})
	for _, p := range in.snapshot.Published {
		if err := in.publishedBoard(ctx, p); err != nil {
			return err
		}
		in.report.PublishedBoards++
	}
	return nil
}

// publishedBoard builds a board again. One that waits for its refresh is only checked against its own counts.
func (in inspection) publishedBoard(ctx context.Context, p ledger.Publication) error {
	differs := func(place string, product cells.Product, format string, args ...any) {
		in.differs(ledger.Difference{Place: place, Subject: p.Edition.String(), Product: product, Detail: fmt.Sprintf(format, args...)})
	}
	stored, err := in.snapshot.Board(ctx, p.Edition)
	if err != nil {
		return err
	}
	var counts cells.Tally
	if counts.AddPacked(stored.Cells) != nil || p.Depth < 1 || p.Version > in.state.Version {
		differs("boards", 0, "its counts, its depth or its version make no sense")
		return nil
	}

	right := ledger.Board{Publication: p}
	if in.state.Stale(p) {
		in.waits("boards", p.Edition.String(), "its data or the weights have changed; the next refresh builds it again")
		for product, c := range counts.All() {
			right.Cells = append(right.Cells, cells.Cell{Product: product, Counts: c})
		}
	} else {
		window := ledger.DayWindow(p.Edition.Span())
		tally, err := in.snapshot.Sum(ctx, window)
		if errors.Is(err, cells.ErrDamaged) {
			differs("boards", 0, "the counts that it is built from cannot be read")
			return nil
		} else if err != nil {
			return err
		}
		_, days := in.state.Activity(window)
		size := len(stored.Stored)
		if p.Complete {
			size++
		}
		right = builds.Builder{State: in.state, Depth: p.Depth, Size: size}.Board(p.Edition, p.Version, days, tally)
		if got, want := traits(p), traits(right.Publication); got != want {
			differs("boards", 0, "%s, should be %s", got, want)
		}
		for _, cell := range right.Cells {
			got := counts.Of(cell.Product)
			if counts.Add(cell.Product, got.Neg()); got != cell.Counts {
				differs("boards", cell.Product, "%s", ledger.DescribeCounts(got, cell.Counts))
			}
		}
		for product := range counts.All() {
			differs("boards", product, "should not be on the board")
		}
	}

	all, listed := in.ranks(right)
	view := "mv_product_rank_" + strings.ToLower(string(p.Edition.Period))
	for _, form := range [...]struct {
		place     string
		got, want []ledger.Rank
	}{{"boards", stored.Stored, all}, {view, stored.Viewed, listed[:min(len(listed), p.Depth)]}} {
		for i := range max(len(form.got), len(form.want)) {
			if got, want := rankAt(form.got, i), rankAt(form.want, i); got != want {
				differs(form.place, 0, "rank %d is %s, should be %s", i+1, got, want)
			}
		}
	}
	return nil
}

func traits(p ledger.Publication) string {
	return fmt.Sprintf("window_days %d, complete %t, weights %s", p.WindowDays, p.Complete, p.Weights)
}

// ranks returns a board's lines in order: all of them, and those that may be listed.
func (in inspection) ranks(board ledger.Board) (all, listed []ledger.Rank) {
	in.state.Catalog(func(c *mirror.Catalog) {
		entries := make([]mirror.Entry, len(board.Cells))
		for i, cell := range board.Cells {
			id, _ := c.Listing(cell.Product)
			entries[i] = mirror.Entry{Product: cell.Product, ID: id, Value: board.Weights.Points(cell.Counts)}
		}
		slices.SortFunc(entries, mirror.Entry.Compare)
		for _, e := range entries {
			all = append(all, ledger.Rank{ProductID: e.ID, Score: ranking.Show(e.Value)})
			if _, listable := c.Listing(e.Product); listable {
				listed = append(listed, all[len(all)-1])
			}
		}
	})
	return all, listed
}

func rankAt(ranks []ledger.Rank, i int) string {
	if i >= len(ranks) {
		return "empty"
	}
	return fmt.Sprintf("%q with %s", ranks[i].ProductID, ranks[i].Score)
}
