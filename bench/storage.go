package main

import (
	"context"
	"fmt"

	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

var stored = &report.Table{Title: "Bytes stored, indexes included", Columns: []string{"for each", "where", "measured over", "bytes"}}

// storage divides the size of each table by what it holds, on a shop that has consumed a backlog of mixed
// events and on the month's shop. The journal is pruned after an hour, and view ids after seven days.
func (b *bench) storage(ctx context.Context) error {
	shop, err := b.NewShop(ctx, rig.Empty)
	if err != nil {
		return err
	}
	defer shop.Close()
	log, err := fill(ctx, shop.Topic, seed.Traffic{Products: b.size(100_000), Mix: true}, b.size(300_000))
	if err != nil {
		return err
	}
	if _, err := b.drain(ctx, shop, log, "storage"); err != nil {
		return err
	}
	month, err := b.monthShop(ctx, b.size(1_000_000))
	if err != nil {
		return err
	}
	defer month.Close()

	rowsOf := func(table string) string { return `(select count(*) from ` + table + `)` }
	for _, s := range []struct {
		shop               *rig.Shop
		what, table, count string
	}{
		{shop, "event, for an hour", "journal", fmt.Sprint(log.Sent)},
		{shop, "view with an id, for 7 days", "view_ids", rowsOf("view_ids")},
		{shop, "like", "likes", rowsOf("likes")},
		{shop, "order of one product", "order_facts", rowsOf("order_facts")},
		{month, "product-day, packed", "packed_counts", rowsOf("daily_counts")},
		{month, "product-day, for analysts", "daily_counts", rowsOf("daily_counts")},
		{month, "product", "products", rowsOf("products")},
		{month, "product", "catalog_facts", rowsOf("products")},
	} {
		var bytes, count int
		if err := s.shop.Pool.QueryRow(ctx, `select pg_total_relation_size($1), `+s.count, s.table).Scan(&bytes, &count); err != nil {
			return err
		}
		b.Add(stored, s.what, s.table, report.Count(count), report.Number(float64(bytes)/float64(count)))
	}
	return nil
}
