package publish

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/runs"
)

// StageShard sums one shard, unless the run has done so, and stages what could reach the board:
// its best products, and every variant and parent, since the rest of a family may be in other shards.
func (b Builder) StageShard(ctx context.Context, runID string, e ranking.Edition, at ledger.Version, shard cells.Shard) (work Work, err error) {
	if staged, err := b.stagedShards(ctx, runID, at, []cells.Shard{shard}); err != nil || len(staged) > 0 {
		return work, err
	}
	tallies, err := b.sum(ctx, e, []cells.Shard{shard}, at)
	if err != nil {
		return work, err
	}
	var kept []Line
	b.State.Catalog(func(c *mirror.Catalog) {
		r := b.State.Ranker(c, b.formula(e), tallies)
		r.Lists = func(p cells.Product) bool { return !c.InFamily(p) }
		keep := map[cells.Product]struct{}{}
		for _, entry := range r.Top(mirror.Group{}, depthFactor*b.Depth) {
			keep[entry.Product] = struct{}{}
		}
		for _, tally := range tallies {
			for p := range tally.All() {
				work.Read++
				if c.InFamily(p) {
					keep[p] = struct{}{}
				}
			}
		}
		for p := range keep {
			line := Line{Entry: mirror.Entry{Product: p}}
			for _, tally := range tallies {
				line.Counts = append(line.Counts, tally.Of(p))
			}
			kept = append(kept, line)
		}
	})
	work.Kept = int64(len(kept))
	stored := packLines(b.formula(e), kept)
	return work, runs.WhileRunning(ctx, b.Ledger.Pool(), runID, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `insert into staged_shards values ($1, $2, $3, $4, $5) on conflict do nothing`, runID, at, shard, stored.core, stored.further)
		return err
	})
}

func (b Builder) stagedShards(ctx context.Context, runID string, at ledger.Version, shards []cells.Shard) ([]storedCounts, error) {
	rows, _ := b.Ledger.Pool().Query(ctx, `select cells, signal_cells from staged_shards where run_id = $1 and version = $2 and shard = any($3)`, runID, at, shards)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (stored storedCounts, err error) {
		err = row.Scan(&stored.core, &stored.further)
		return stored, err
	})
}

// fromShards ranks a board from its staged shards. It returns nil if they are missing, outdated, or too few products to fill it.
func (b Builder) fromShards(ctx context.Context, runID string, plan Plan) (_ *Board, read int64, err error) {
	if len(plan.Shards) == 0 {
		return nil, 0, nil
	}
	holds, err := b.Holds(ctx, plan.Version)
	if err != nil || !holds {
		return nil, 0, err
	}
	staged, err := b.stagedShards(ctx, runID, plan.Version, plan.Shards)
	if err != nil || len(staged) < len(plan.Shards) {
		return nil, 0, err
	}
	var tallies []*cells.Tally
	for _, term := range b.formula(plan.Edition).Terms {
		tally := new(cells.Tally)
		for _, shard := range staged {
			if err := tally.AddPacked(shard.of(term)); err != nil {
				return nil, 0, err
			}
		}
		tallies = append(tallies, tally)
	}
	if board := b.Rank(plan, tallies, depthFactor*b.Depth); !b.runsShort(board) {
		return board, tallies[0].Products(), nil
	}
	return nil, 0, nil
}
