package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/facts"
)

type signalWithID struct {
	id, product string
	where       spot
}

// bookSignalsWithID counts the views and the like whose id has not been seen lately. There is one writer at a time,
// so it can look first and then COPY, with no conflicts to handle.
func (c *change) bookSignalsWithID(ctx context.Context, b *Batch, seriesOf renumber, outcome *facts.Outcome) error {
	if len(b.signalsWithID) == 0 {
		return nil
	}
	// Sorted ids descend the index once for many, and bring repeats within the batch together.
	order := make([]int, len(b.signalsWithID))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(strings.Compare(b.signalsWithID[i].id, b.signalsWithID[j].id), i-j) })
	repeated, ids, firsts := make([]bool, len(order)), make([]string, 0, len(order)), make([]int, 0, len(order))
	for _, i := range order {
		if id := b.signalsWithID[i].id; len(ids) > 0 && ids[len(ids)-1] == id {
			repeated[i] = true
		} else {
			ids, firsts = append(ids, id), append(firsts, i)
		}
	}

	var (
		id      string
		owner   Source
		recent  bool
		repeats signalRepeats
		expired []string
	)
	rows, _ := c.tx.Query(ctx, `select id, source, seen_at > now() - $2::interval from view_ids where id = any($1)`,
		ids, c.ledger.shop.ViewIDsKept)
	if _, err := pgx.ForEachRow(rows, []any{&id, &owner, &recent}, func() error {
		if !recent {
			expired = append(expired, id)
			return nil
		}
		at, _ := slices.BinarySearch(ids, id)
		repeated[firsts[at]] = true
		view := &b.signalsWithID[firsts[at]]
		if series, found := seriesOf(view.where.series); found && owner != Kafka && owner != b.source {
			repeats.add(view, series, owner, c.numbers.byID[view.product])
		}
		return nil
	}); err != nil {
		return fmt.Errorf("look up view ids: %w", err)
	}
	repeats.queue(&c.writes, b.source)
	firsts = slices.DeleteFunc(firsts, func(i int) bool { return repeated[i] })
	if len(expired) > 0 {
		if _, err := c.tx.Exec(ctx, `delete from view_ids where id = any($1)`, expired); err != nil {
			return fmt.Errorf("forget view ids: %w", err)
		}
	}
	row := []any{nil, int32(b.source)}
	if _, err := c.tx.CopyFrom(ctx, pgx.Identifier{"view_ids"}, []string{"id", "source"},
		pgx.CopyFromSlice(len(firsts), func(i int) ([]any, error) { row[0] = b.signalsWithID[firsts[i]].id; return row, nil })); err != nil {
		return fmt.Errorf("store view ids: %w", err)
	}

	outcome.Duplicates += len(b.signalsWithID) - len(firsts)
	var counted signalCounts
	for i := range b.signalsWithID {
		if view := &b.signalsWithID[i]; !repeated[i] {
			counted.add(view.where, view.product)
		}
	}
	c.countSignals(&counted, seriesOf)
	return nil
}
