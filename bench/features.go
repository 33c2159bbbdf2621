package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/workflows"
)

// features times everything else once, cold, on the month's shop, which also gets as many views today as it has
// products. One process of each role does it all, so the last row has each role's peak memory at 1M products.
func (b *bench) features(ctx context.Context) error {
	monthShop := func(products int) (*rig.Shop, error) { return b.monthShop(ctx, products) }
	return b.tenfold(b.size(1_000_000), "products", monthShop, func(t *trial) {
		source := seed.Traffic{Products: t.size}.Source()
		t.do(func() error { return t.Load(ctx, source.Events(t.size)) })
		t.time(ctx, "start an API, until ready", func() error { return t.Start(ctx, rig.API) })
		t.time(ctx, "start a consumer, until it has filled an empty Redis", func() error {
			if err := t.Start(ctx, rig.Consumer); err != nil {
				return err
			}
			return t.AwaitRedis(ctx, ranking.Date(source.Now))
		})
		t.time(ctx, "start a worker, until ready", func() error { return t.Start(ctx, rig.Worker) })

		readFeatures(ctx, t, source)

		t.do(func() error { // as many expired view ids as products, for Retention to delete
			_, err := t.Pool.Exec(ctx, `insert into view_ids select md5(n::text), 0, now() - interval '8 days' from generate_series(1, $1) n`, t.size)
			return err
		})
		for _, w := range []struct {
			name  string
			input []any
		}{
			{workflows.WeeklyRankingType, []any{map[string]string{"date": seed.MonthDate}}},
			{workflows.MonthlyRankingType, []any{map[string]string{"date": seed.MonthDate}}},
			{workflows.CarryOverType, nil},
			{workflows.RetentionType, nil},
		} {
			t.time(ctx, w.name, func() error {
				_, err := t.Workflow(ctx, w.name, w.input...)
				return err
			})
		}
		t.command(ctx, "verify", "verify")
		t.command(ctx, "rebuild", "rebuild")
		t.do(func() error { return t.AwaitPublic(ctx, source.TodayQuery(), source.Today.Top()) })
	})
}

func readFeatures(ctx context.Context, t *trial, source *seed.Source) {
	ranksFrom := func(first int) string {
		var ids []string
		for i := range 100 {
			ids = append(ids, fmt.Sprint("productId=", 1+(first+i*97)%t.size))
		}
		return "/ranks?" + strings.Join(ids, "&")
	}
	for _, read := range []struct{ name, path string }{
		{"ranks of 100 products", ranksFrom(0)},
		{"ranks of 100 others", ranksFrom(t.size / 2)},
		{"this hour's page", "/rankings/hourly"},
		{"the trending page", "/rankings/trending"},
		{"an old day's page", "/rankings?date=2025-06-15"},
		{"the last 30 days' page", "/rankings?period=LAST_30_DAYS&date=" + seed.MonthDate},
		{"the month by revenue", "/rankings?by=revenue&" + seed.MonthQuery},
		{"export of today", "/rankings/export?" + source.TodayQuery()},
		{"export of the month", "/rankings/export?" + seed.MonthQuery},
	} {
		var body []byte
		t.time(ctx, read.name, func() (err error) { body, err = t.Call(ctx, http.MethodGet, read.path, nil); return err })
		t.do(func() error {
			if got, err := board.Read(body); err != nil || len(got) > 0 {
				return err
			}
			return fmt.Errorf("%s lists no product", read.name)
		})
	}
}
