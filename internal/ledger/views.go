package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type viewWithID struct {
	id, product string
	where       place
}

// bookViewsWithID counts the views whose id has not been seen lately. There is one writer at a time,
// so it can look first and then COPY, which is about twice as fast as an insert that handles conflicts.
func (c *change) bookViewsWithID(ctx context.Context, b *Batch, result *Result) error {
	if len(b.viewsWithID) == 0 {
		return nil
	}
	first := make(map[string]*viewWithID, len(b.viewsWithID))
	ids := make([]string, 0, len(b.viewsWithID))
	for i := range b.viewsWithID {
		if view := &b.viewsWithID[i]; first[view.id] == nil {
			first[view.id], ids = view, append(ids, view.id)
		}
	}
	slices.Sort(ids)

	var (
		id      string
		owner   Source
		recent  bool
		repeats viewRepeats
		expired []string
	)
	rows, _ := c.tx.Query(ctx, `select id, source, seen_at > now() - $2::interval from view_ids where id = any($1)`,
		ids, c.shop.ViewIDsKept)
	if _, err := pgx.ForEachRow(rows, []any{&id, &owner, &recent}, func() error {
		if recent {
			if owner != Kafka && owner != b.source {
				repeats.add(first[id], owner, c.numbers.byID[first[id].product])
			}
			delete(first, id)
		} else {
			expired = append(expired, id)
		}
		return nil
	}); err != nil {
		return fmt.Errorf("look up view ids: %w", err)
	}
	repeats.queue(&c.writes, b.source)
	if len(first) < len(ids) {
		ids = slices.DeleteFunc(ids, func(id string) bool { return first[id] == nil })
	}
	if len(expired) > 0 {
		if _, err := c.tx.Exec(ctx, `delete from view_ids where id = any($1)`, expired); err != nil {
			return fmt.Errorf("forget view ids: %w", err)
		}
	}
	row := []any{nil, int32(b.source)}
	if _, err := c.tx.CopyFrom(ctx, pgx.Identifier{"view_ids"}, []string{"id", "source"},
		pgx.CopyFromSlice(len(ids), func(i int) ([]any, error) { row[0] = ids[i]; return row, nil })); err != nil {
		return fmt.Errorf("store view ids: %w", err)
	}

	result.Duplicates += len(b.viewsWithID) - len(first)
	type spot struct {
		where   place
		product cells.Product
	}
	folded := map[spot]int64{}
	for _, view := range first {
		folded[spot{view.where, c.numbers.byID[view.product]}]++
	}
	for at, views := range folded {
		c.delta.addAt(at.where, cells.Cell{Product: at.product, Counts: ranking.Counts{Views: views}})
	}
	return nil
}
