package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/publish"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

func (in inspection) checkPublishedBoards(ctx context.Context) error {
	for _, edition := range publish.Waiting(in.Ledger, in.state) {
		if _, built := in.state.Publication(edition); !built {
			in.waits("boards", edition.String(), "not built yet; the next refresh builds it")
		}
	}
	slices.SortFunc(in.snapshot.Published, func(a, b ledger.Publication) int {
		return cmp.Or(cmp.Compare(a.Edition.Last, b.Edition.Last), cmp.Compare(a.Edition.Period, b.Edition.Period))
	})
	for _, p := range in.snapshot.Published {
		if err := in.checkPublishedBoard(ctx, p); err != nil {
			return err
		}
		in.report.PublishedBoards++
	}
	return nil
}

// rank is one line of a published board as SQL shows it.
type rank struct{ ProductID, Score string }

// checkPublishedBoard builds a board again and compares the two. One that waits for its refresh is only checked against its own counts.
func (in inspection) checkPublishedBoard(ctx context.Context, p ledger.Publication) error {
	name := p.Edition.String()
	board, err := publish.Read(ctx, in.snapshot, in.state, p.Edition)
	if errors.Is(err, cells.ErrDamaged) || p.Depth < 1 || p.Version > in.state.Version {
		in.differs("boards", name, 0, "its counts, its depth or its version make no sense")
		return nil
	} else if err != nil {
		return err
	}
	view, inView := "mv_product_rank_weekly", `base_date = $2::date`
	if p.Edition.Period == ranking.Monthly {
		view, inView = "mv_product_rank_monthly", `year_month = to_char($2::date, 'YYYY-MM')`
	}
	var stored, viewed []rank
	for into, query := range map[*[]rank]string{
		&stored: `
			select id, coalesce(u.score, '') from boards, unnest(products, scores) with ordinality u (product, score, place),
			lateral (select id from products where number = u.product offset 0) known where period = $1 and last_day = $2 order by u.place`,
		&viewed: `select product_id, coalesce(score::text, '') from ` + view + ` where $1::text <> '' and ` + inView + ` order by rank_no`,
	} {
		rows, _ := in.snapshot.Query(ctx, query, string(p.Edition.Period), p.Edition.Last.Time())
		if *into, err = pgx.CollectRows(rows, pgx.RowToStructByPos[rank]); err != nil {
			return fmt.Errorf("read the %s: %w", name, err)
		}
	}

	if in.state.Stale(p) {
		in.waits("boards", name, "its data or the weights have changed; the next refresh builds it again")
		if in.state.WeightsVersion > p.Version {
			return nil // a signal that gave it points may be gone
		}
	} else if board, err = in.buildAgain(ctx, board, len(stored)); errors.Is(err, cells.ErrDamaged) {
		in.differs("boards", name, 0, "the counts that it is built from cannot be read")
		return nil
	} else if err != nil {
		return err
	}

	in.state.Catalog(func(c *mirror.Catalog) {
		all, _ := board.Listed(len(board.Lines), func(p cells.Product) bool { return c.ID(p) != "" })
		in.compareRanks("boards", name, stored, all)
		listed, _ := board.Listed(p.Depth, in.state.Visibility(c, "").Listable)
		in.compareRanks(view, name, viewed, listed)
	})
	return nil
}

// buildAgain returns what a board of some size should be, and reports where its counts differ.
func (in inspection) buildAgain(ctx context.Context, board *publish.Board, size int) (*publish.Board, error) {
	when, name := board.Edition.Timeframe(), board.Edition.String()
	tallies, err := in.state.SumTerms(ctx, in.state.Formula(when, ""), in.snapshot.Sum)
	if err != nil {
		return nil, err
	}
	if board.Complete {
		size++
	}
	right := publish.Builder{State: in.state, Depth: board.Depth}.Rank(publish.Plan{Edition: board.Edition, WindowDays: in.state.DaysWithData(when, "")}, tallies, max(size, 1))
	if got, want := describeBoard(board), describeBoard(right); got != want {
		in.differs("boards", name, 0, "%s, should be %s", got, want)
	}
	for term := range tallies {
		var got, want cells.Tally
		for tally, lines := range map[*cells.Tally][]publish.Line{&got: board.Lines, &want: right.Lines} {
			for _, line := range lines {
				tally.Add(line.Product, line.Counts[term])
			}
		}
		in.compare("boards", name, &got, &want)
	}
	return right, nil
}

func describeBoard(b *publish.Board) string {
	return fmt.Sprintf("window_days %d, complete %t, weights %s", b.WindowDays, b.Complete, b.Weights)
}

func (in inspection) compareRanks(place, board string, got []rank, want []publish.Line) {
	for i := range max(len(got), len(want)) {
		is, shouldBe := "empty", "empty"
		if i < len(got) {
			is = fmt.Sprintf("%q with %s", got[i].ProductID, got[i].Score)
		}
		if i < len(want) {
			shouldBe = fmt.Sprintf("%q with %s", want[i].ID, ranking.Show(want[i].Value))
		}
		if is != shouldBe {
			in.differs(place, board, 0, "rank %d is %s, should be %s", i+1, is, shouldBe)
		}
	}
}
