package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Publication describes a published week or month.
type Publication struct {
	Edition      ranking.Edition
	Version      Version // of the ledger that it was built from
	Depth        int
	Complete     bool // it holds every product with a score
	WindowDays   int
	Weights      ranking.Weights
	AggregatedAt time.Time
	RunID        string
}

// Board is a built week or month, with nothing left out. Its cells are given in rank order and read back in any.
type Board struct {
	Publication
	Cells []cells.Cell
}

const publicationColumns = `period, last_day - date '1970-01-01', version, depth, complete, window_days, weights, aggregated_at, run_id`

func (p *Publication) fields() []any {
	return []any{&p.Edition.Period, (*int32)(&p.Edition.Last), &p.Version, &p.Depth, &p.Complete, &p.WindowDays, &p.Weights, &p.AggregatedAt, &p.RunID}
}

func readPublications(ctx context.Context, db querier) ([]Publication, error) {
	rows, _ := db.Query(ctx, `select `+publicationColumns+` from boards`)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (p Publication, err error) {
		err = row.Scan(p.fields()...)
		return p, err
	})
}

// Published returns a published board and the counts of its products. found is false if it was never built.
func (l *Ledger) Published(ctx context.Context, edition ranking.Edition) (board Board, found bool, err error) {
	var packed []byte
	err = l.pool.QueryRow(ctx, `select `+publicationColumns+`, cells from boards where period = $1 and last_day = $2`,
		edition.Period, edition.Last.Time()).Scan(append(board.fields(), &packed)...)
	if errors.Is(err, pgx.ErrNoRows) {
		return board, false, nil
	} else if err != nil {
		return board, false, fmt.Errorf("read %s: %w", edition, err)
	}
	err = cells.Unpack(packed, func(p cells.Product, c ranking.Counts) {
		board.Cells = append(board.Cells, cells.Cell{Product: p, Counts: c})
	})
	return board, true, err
}

// ShortBoards returns the published boards of which so much is hidden or sold out that their mv_ view is not full.
func (l *Ledger) ShortBoards(ctx context.Context) ([]ranking.Edition, error) {
	rows, _ := l.pool.Query(ctx, `
		select period, last_day - date '1970-01-01' from boards b
		where not complete and not exists (
			select from unnest(b.products) u (product), lateral (select from products where number = u.product and listable offset 0) p
			offset b.depth - 1)`)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (e ranking.Edition, err error) {
		err = row.Scan(&e.Period, (*int32)(&e.Last))
		return e, err
	})
}

// ErrRunEnded means that a step outlived its run, as a timed-out activity can. Nothing was written.
var ErrRunEnded = errors.New("the run has ended")

// whileRunning is the fence on a run's writes: FinishRun waits for those under way and stops later ones.
func (l *Ledger) whileRunning(ctx context.Context, runID string, do func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, l.pool, writeTx, func(tx pgx.Tx) error {
		running, err := tx.Exec(ctx, `select from runs where id = $1 and status = 'running' for share`, runID)
		if err != nil {
			return err
		}
		if running.RowsAffected() == 0 {
			return ErrRunEnded
		}
		return do(tx)
	})
}

// StageShard keeps what a run has summed of one shard at one version.
func (l *Ledger) StageShard(ctx context.Context, runID string, at Version, shard cells.Shard, packed []byte) error {
	return l.whileRunning(ctx, runID, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `insert into staged_shards values ($1, $2, $3, $4) on conflict do nothing`, runID, at, shard, packed)
		return err
	})
}

// StagedShards returns what StageShard has kept.
func (l *Ledger) StagedShards(ctx context.Context, runID string, at Version, shards []cells.Shard) (map[cells.Shard][]byte, error) {
	var (
		staged = map[cells.Shard][]byte{}
		shard  cells.Shard
		packed []byte
	)
	rows, _ := l.pool.Query(ctx, `select shard, cells from staged_shards where run_id = $1 and version = $2 and shard = any($3)`, runID, at, shards)
	_, err := pgx.ForEachRow(rows, []any{&shard, &packed}, func() error { staged[shard] = packed; return nil })
	return staged, err
}

// StageBoard keeps a built board aside until PublishStaged.
func (l *Ledger) StageBoard(ctx context.Context, runID string, board Board) error {
	return l.whileRunning(ctx, runID, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			insert into staged_boards `+boardValues+`
			on conflict (run_id) do update set `+boardReplacement+` where excluded.version > staged_boards.version`, board.values(runID)...)
		return err
	})
}

// Swap says what became of a board that was to be published.
type Swap struct {
	Edition   ranking.Edition
	Products  int
	Published bool // false when a board from newer data was there already
}

// ErrNothingStaged means that a run has no board to publish.
var ErrNothingStaged = errors.New("the run has staged no board")

// PublishStaged swaps in the board that a run has staged. Doing so again changes nothing.
func (l *Ledger) PublishStaged(ctx context.Context, runID string) (swap Swap, err error) {
	err = l.whileRunning(ctx, runID, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `select period, last_day - date '1970-01-01', cardinality(products) from staged_boards where run_id = $1`, runID).
			Scan(&swap.Edition.Period, (*int32)(&swap.Edition.Last), &swap.Products)
		if errors.Is(err, pgx.ErrNoRows) {
			return ErrNothingStaged
		} else if err != nil {
			return err
		}
		swap.Published, err = publish(ctx, tx, `select * from staged_boards where run_id = $1`, runID)
		return err
	})
	return swap, err
}

// Publish swaps in a board that was built in one step, unless one from newer data is there.
func (l *Ledger) Publish(ctx context.Context, runID string, board Board) (published bool, err error) {
	err = l.whileRunning(ctx, runID, func(tx pgx.Tx) (err error) {
		published, err = publish(ctx, tx, boardValues, board.values(runID)...)
		return err
	})
	return published, err
}

func publish(ctx context.Context, tx pgx.Tx, row string, args ...any) (published bool, err error) {
	swapped, err := tx.Exec(ctx, `
		with swapped as (
			insert into boards `+row+`
			on conflict (period, last_day) do update set `+boardReplacement+` where excluded.version >= boards.version
			returning 1)
		update boards_revision set revision = revision + 1 from swapped`, args...)
	return swapped.RowsAffected() > 0, err
}

const (
	boardValues      = `values ($1, $2, $3, $4, $5, $6, $7, now(), $8, $9, $10, $11)`
	boardReplacement = `(version, depth, complete, window_days, weights, aggregated_at, run_id, products, scores, cells) = (
		excluded.version, excluded.depth, excluded.complete, excluded.window_days, excluded.weights,
		excluded.aggregated_at, excluded.run_id, excluded.products, excluded.scores, excluded.cells)`
)

func (b Board) values(runID string) []any {
	products, scores := make([]int32, len(b.Cells)), make([]string, len(b.Cells))
	for i, cell := range b.Cells {
		products[i], scores[i] = int32(cell.Product), ranking.Show(b.Weights.Points(cell.Counts))
	}
	return []any{b.Edition.Period, b.Edition.Last.Time(), b.Version, b.Depth, b.Complete, b.WindowDays, b.Weights, runID, products, scores, cells.Pack(b.Cells)}
}
