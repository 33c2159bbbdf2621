package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
	"github.com/shelfrank/shelfrank/internal/event"
)

// features times each of the other features once, on the shop of seed.Markets. One process of each role does it all,
// so a board finds in memory what those before it needed. At the end, `verify` checks what the writes have left.
func (b *bench) features(ctx context.Context) error {
	return b.tenfold(ctx, b.size(1_000_000), func(t *trial) {
		t.time(ctx, "start an API, until ready", func() error { return t.Start(ctx, rig.API) })
		t.do(func() error { return t.Start(ctx, rig.Consumer, rig.Worker) })
		readFeatures(ctx, t)
		writeFeatures(ctx, t)
		t.command(ctx, "verify", "verify")
	})
}

func readFeatures(ctx context.Context, t *trial) {
	month := t.markets.Query("LAST_30_DAYS")
	for _, read := range []struct{ name, path string }{
		{"the page of 30 days", "/rankings?" + month},
		{"the same of one market", "/rankings?segment=market:m01&" + month},
		{"the same of two markets in one channel", "/rankings?segment=market:m02&segment=market:m03&segment=channel:app&" + month},
		{"the same with a weight for carts", "/rankings/preview?weights=cart=0.4&" + month},
		{"the same by orders", "/rankings?by=orders&" + month},
		{"the same with variants apart", "/rankings?variants=apart&" + month},
		{"the same of a category and a brand", "/rankings?brand=Brand+10&" + month + departmentFilter(10)},
		{"export of 30 days", "/rankings/export?" + month},
		{"export of one market, by revenue", "/rankings/export?segment=market:m01&by=revenue&" + month},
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
	t.command(ctx, "`top` of one market's 30 days", "top", "--period=last_30_days", "--segment=market:m01")
}

func writeFeatures(ctx context.Context, t *trial) {
	t.command(ctx, "`rates set`, for a fifth of the orders, with the boards built again", "rates", "set", seed.Foreign, "1.07")

	t.time(ctx, "a new parent for one product in 1,000, until booked", func() error {
		return errors.Join(t.Topic.Send(ctx, t.markets.NewParents()), t.AwaitBooked(ctx, t.Topic.Sent))
	})
	t.time(ctx, "their recount, with the boards built again", func() error { return t.Refresh(ctx) })

	updates := t.markets.OrderUpdates()
	quarter := len(updates) / 4
	t.time(ctx, "updates of a quarter of the orders through Kafka, until settled", func() error {
		return errors.Join(t.Topic.Send(ctx, slices.Values(updates[:quarter])), t.AwaitBooked(ctx, t.Topic.Sent), t.Settle(ctx))
	})
	t.time(ctx, "of another quarter over HTTP", func() error {
		if err := post(ctx, t.Shop, updates[quarter:2*quarter]); err != nil {
			return err
		}
		return errors.Join(t.AwaitBooked(ctx, t.Topic.Sent+quarter), t.Settle(ctx))
	})
}

// post sends events in batches of 1,000, over four connections.
func post(ctx context.Context, shop *rig.Shop, events []event.Event) error {
	var posts errgroup.Group
	posts.SetLimit(4)
	for batch := range slices.Chunk(events, 1000) {
		posts.Go(func() error {
			body := fmt.Appendf(nil, "[%s]", bytes.Join(each(batch, seed.JSON), []byte(",")))
			_, err := shop.Call(ctx, http.MethodPost, "/events", body)
			return err
		})
	}
	return posts.Wait()
}
