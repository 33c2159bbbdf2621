package publish

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/runs"
)

// replaceBoard is how one row of boards or staged_boards takes the place of another.
const replaceBoard = `(version, depth, complete, window_days, weights, aggregated_at, run_id, products, scores, cells, signal_cells) = (
	excluded.version, excluded.depth, excluded.complete, excluded.window_days, excluded.weights,
	excluded.aggregated_at, excluded.run_id, excluded.products, excluded.scores, excluded.cells, excluded.signal_cells)`

// Swapped says what became of a staged board.
type Swapped struct {
	Edition   ranking.Edition
	Products  int
	Published bool // false when a board from newer data was there already
}

// ErrNothingStaged means that a run has no board to publish.
var ErrNothingStaged = errors.New("the run has staged no board")

// Swap publishes a board that a run has staged, in one write, unless one from newer data is there.
// The zero Edition stands for the run's only board. Doing it again changes nothing.
func Swap(ctx context.Context, pool *pgxpool.Pool, runID string, e ranking.Edition) (swap Swapped, err error) {
	err = runs.WhileRunning(ctx, pool, runID, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `
			with staged as (select * from staged_boards where run_id = $1 and ($2 = '' or period = $2 and last_day = $3)),
			swapped as (
				insert into boards select * from staged
				on conflict (period, last_day) do update set `+replaceBoard+` where excluded.version >= boards.version
				returning 1),
			noted as (update boards_revision set revision = revision + 1 from swapped)
			select period, last_day - date '1970-01-01', cardinality(products), exists (select from swapped) from staged`, runID, string(e.Period), e.Last.Time()).
			Scan(&swap.Edition.Period, (*int32)(&swap.Edition.Last), &swap.Products, &swap.Published)
		if errors.Is(err, pgx.ErrNoRows) {
			return ErrNothingStaged
		}
		return err
	})
	return swap, err
}
