package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// The order index finds the orders to count again when a product gets another parent.
//
// orderIndexTail is a row of order_index_tail: for each order its id, a count, and that many products.
// One row for a whole batch costs booking far less than one for each line would.
type orderIndexTail struct{ varint.Writer }

// add notes the products that an order has now and did not have before. Both lists are in order.
func (t *orderIndexTail) add(id string, before, now []cells.Product) {
	if len(before) > 0 {
		now = slices.DeleteFunc(slices.Clone(now), func(p cells.Product) bool { _, had := slices.BinarySearch(before, p); return had })
	}
	if len(now) > 0 {
		t.Texts(id)
		t.Ints(int64(len(now)))
		for _, p := range now {
			t.Ints(int64(p))
		}
	}
}

func (t *orderIndexTail) queue(writes *pgx.Batch) {
	if len(t.Writer) > 0 {
		writes.Queue(`insert into order_index_tail (entries) values ($1)`, []byte(t.Writer))
	}
}

// sortOrderIndex moves the tail into order_index. It waits for any other process that is doing so.
func (l *Ledger) sortOrderIndex(ctx context.Context) error {
	for more := true; more; {
		err := pgx.BeginTxFunc(ctx, l.pool, upkeepTx, func(tx pgx.Tx) (err error) {
			more, err = sortSomeOfOrderIndex(ctx, tx)
			return err
		})
		if err != nil {
			return fmt.Errorf("index orders: %w", err)
		}
		ops.Progress(ctx)
	}
	return nil
}

func sortSomeOfOrderIndex(ctx context.Context, tx pgx.Tx) (more bool, err error) {
	const bytesAtOnce = 16 << 20
	if _, err := tx.Exec(ctx, `set local lock_timeout = 0; select pg_advisory_xact_lock(hashtext('shelfrank order index'))`); err != nil {
		return false, err
	}
	var (
		byProduct = map[cells.Product]varint.Writer{}
		entries   []byte
		size      int
	)
	rows, _ := tx.Query(ctx, `
		delete from order_index_tail where id = any(array(
			select id from (select id, sum(length(entries)) over (order by id) - length(entries) as bytes_before from order_index_tail) t
			where bytes_before < $1))
		returning entries`, bytesAtOnce)
	if _, err := pgx.ForEachRow(rows, []any{&entries}, func() error {
		size += len(entries)
		for r := varint.NewReader(entries); r.More(); {
			for id, left := r.Text(), r.Int(); left > 0 && !r.Damaged(); left-- {
				p := cells.Product(r.Int())
				ids := byProduct[p]
				ids.Texts(id)
				byProduct[p] = ids
			}
		}
		return nil
	}); err != nil {
		return false, err
	}
	products := slices.Sorted(maps.Keys(byProduct))
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"order_index"}, []string{"product", "orders"},
		pgx.CopyFromSlice(len(products), func(i int) ([]any, error) { return []any{int32(products[i]), []byte(byProduct[products[i]])}, nil }))
	return size >= bytesAtOnce, err
}

// ordersWith returns the ids of the orders that sell any of some products together with another.
func (l *Ledger) ordersWith(ctx context.Context, products []cells.Product) ([]string, error) {
	if err := l.sortOrderIndex(ctx); err != nil {
		return nil, err
	}
	var (
		ids    []string
		orders []byte
	)
	rows, _ := l.pool.Query(ctx, `select orders from order_index where product = any($1)`, products)
	_, err := pgx.ForEachRow(rows, []any{&orders}, func() error {
		r := varint.NewReader(orders)
		for r.More() {
			ids = append(ids, r.Text())
		}
		if r.Damaged() {
			return facts.ErrDamaged
		}
		return nil
	})
	slices.Sort(ids)
	return slices.Compact(ids), err
}
