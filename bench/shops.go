package main

import (
	"context"
	"fmt"
	"time"

	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

// marketsShop returns a copy of the kept shop that has seed.Markets. Its history ends today, so the name has today's date.
func (b *bench) marketsShop(ctx context.Context, products int) (*rig.Shop, seed.Markets, error) {
	markets := seed.Markets{Products: products, Now: time.Now().UTC()}
	shop, err := b.keptShop(ctx, fmt.Sprint("markets_", products, markets.Now.Format("_20060102")), func(shop *rig.Shop) error {
		if _, err := shop.Run(ctx, "rates", "set", seed.Foreign, "1", "--no-wait"); err != nil {
			return err
		}
		return shop.Load(ctx, markets.Catalog(), markets.Events())
	})
	return shop, markets, err
}

// keptShop returns a copy of the shop of that name. The first time, it loads it and has its boards built.
func (b *bench) keptShop(ctx context.Context, name string, load func(*rig.Shop) error) (*rig.Shop, error) {
	err := b.Keep(ctx, name, func(store *rig.Store) error {
		fmt.Fprintf(b.Progress, "loading %s, which -dir keeps\n", name)
		shop, err := store.Shop(ctx)
		if err != nil {
			return err
		}
		defer shop.Stop()
		if err := load(shop); err != nil {
			return err
		}
		if err := shop.Start(ctx, rig.Worker); err != nil {
			return err
		}
		return shop.Refresh(ctx)
	})
	if err != nil {
		return nil, err
	}
	return b.NewShop(ctx, name)
}

// monthShop returns a copy of the kept shop that has a full catalog and seed.Month, settled and with its boards built.
func (b *bench) monthShop(ctx context.Context, products int) (*rig.Shop, error) {
	return b.keptShop(ctx, fmt.Sprint("month_", products), func(shop *rig.Shop) error {
		return shop.Load(ctx, seed.Catalog(products), seed.MonthEvents(products))
	})
}
