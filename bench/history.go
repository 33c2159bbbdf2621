package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

// catalog imports a catalog file into an empty shop, and then has a running consumer book
// a stock change for every second product. That is timed from the first record produced.
func (b *bench) catalog(ctx context.Context) error {
	return b.tenfold(b.size(300_000), "products", b.emptyShop(ctx), func(t *trial) {
		file := filepath.Join(b.scratch, "catalog.csv")
		t.do(func() error { return seed.WriteFile(file, seed.CatalogColumns, seed.Catalog(t.size), seed.ProductCSV) })
		t.command(ctx, "import products", "import", "products", "--no-wait", file)
		t.do(func() error {
			var named int
			if err := t.Pool.QueryRow(ctx, `select count(name) from products`).Scan(&named); err != nil || named == t.size {
				return err
			}
			return fmt.Errorf("only %d products have a name", named)
		})

		source, stock := seed.Traffic{Products: t.size}.Source(), seed.NewStock(t.size)
		t.do(func() error { return openShop(ctx, t.Shop, source, t.size) })
		t.time(ctx, "half as many stock changes on Kafka, until visible", func() error {
			t.Topic.Queue(ctx, stock.Changes(t.size/2))
			for id, soldOut := range stock.SoldOut {
				if soldOut {
					delete(source.Today, id)
				}
			}
			return sendAndShow(ctx, t.Shop, source, 0)
		})
	})
}

// backfill times `import events` of a year's views, which ends when one worker has published every week and month.
func (b *bench) backfill(ctx context.Context) error {
	return b.tenfold(b.size(1_000_000), "views", b.emptyShop(ctx), func(t *trial) {
		source, file := seed.Traffic{Products: max(1, t.size/10), PastDays: 365}.Source(), filepath.Join(b.scratch, "year.csv")
		t.do(func() error { return seed.WriteFile(file, seed.ViewColumns, source.Events(t.size), seed.ViewCSV) })
		t.do(func() error { return t.Start(ctx, rig.Worker) })
		t.command(ctx, "backfill of a year, with its weeks and months", "import", "events", "--type=PRODUCT_VIEWED", file)
		t.do(func() error { return t.Start(ctx, rig.API) })
		t.do(func() error { return t.AwaitBoard(ctx, source.PastQuery(), source.Past.Top()) })
		t.do(func() error {
			var months int
			if err := t.Pool.QueryRow(ctx, `select count(distinct year_month) from mv_product_rank_monthly`).Scan(&months); err != nil || months >= 12 {
				return err
			}
			return fmt.Errorf("only %d months were published", months)
		})
	})
}
