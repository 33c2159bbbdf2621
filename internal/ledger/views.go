package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// plainViews gathers views at the cost of one lookup by text and four bytes each. They are most of all events.
type plainViews struct {
	ids     []string
	indexes map[string]int32
	byPlace map[place]*[]int32
}

func (v *plainViews) add(where place, productID string) {
	if v.indexes == nil {
		v.indexes, v.byPlace = map[string]int32{}, map[place]*[]int32{}
	}
	index, known := v.indexes[productID]
	if !known {
		index = int32(len(v.ids))
		v.ids, v.indexes[productID] = append(v.ids, productID), index
	}
	list := v.byPlace[where]
	if list == nil {
		list = new([]int32)
		v.byPlace[where] = list
	}
	*list = append(*list, index)
}

// fold adds the views to d, as one cell for each place and product.
func (v *plainViews) fold(numbers map[string]cells.Product, d *delta) {
	products, views := make([]cells.Product, len(v.ids)), make([]int64, len(v.ids))
	for i, id := range v.ids {
		products[i] = numbers[id]
	}
	var folded []cells.Cell
	for where, list := range v.byPlace {
		for _, index := range *list {
			views[index]++
		}
		folded = folded[:0]
		for _, index := range *list {
			if views[index] > 0 {
				folded = append(folded, cells.Cell{Product: products[index], Counts: ranking.Counts{Views: views[index]}})
				views[index] = 0
			}
		}
		d.addAt(where, folded...)
	}
}

type viewWithID struct {
	id, product string
	where       place
}

// bookViewsWithID counts the views whose id has not been seen lately. There is one writer at a time,
// so it can look first and then COPY, with no conflicts to handle.
func (c *change) bookViewsWithID(ctx context.Context, b *Batch, outcome *facts.Outcome) error {
	if len(b.viewsWithID) == 0 {
		return nil
	}
	// Sorted ids descend the index once for many, and bring repeats within the batch together.
	order := make([]int, len(b.viewsWithID))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(strings.Compare(b.viewsWithID[i].id, b.viewsWithID[j].id), i-j) })
	repeated, ids, firsts := make([]bool, len(order)), make([]string, 0, len(order)), make([]int, 0, len(order))
	for _, i := range order {
		if id := b.viewsWithID[i].id; len(ids) > 0 && ids[len(ids)-1] == id {
			repeated[i] = true
		} else {
			ids, firsts = append(ids, id), append(firsts, i)
		}
	}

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
		if !recent {
			expired = append(expired, id)
			return nil
		}
		at, _ := slices.BinarySearch(ids, id)
		repeated[firsts[at]] = true
		if view := &b.viewsWithID[firsts[at]]; owner != Kafka && owner != b.source {
			repeats.add(view, owner, c.numbers.byID[view.product])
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
		pgx.CopyFromSlice(len(firsts), func(i int) ([]any, error) { row[0] = b.viewsWithID[firsts[i]].id; return row, nil })); err != nil {
		return fmt.Errorf("store view ids: %w", err)
	}

	outcome.Duplicates += len(b.viewsWithID) - len(firsts)
	var counted plainViews
	for i := range b.viewsWithID {
		if view := &b.viewsWithID[i]; !repeated[i] {
			counted.add(view.where, view.product)
		}
	}
	counted.fold(c.numbers.byID, &c.delta)
	return nil
}
