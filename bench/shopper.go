package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/shelfrank/shelfrank/bench/load"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

// request is a kind of request without a key. Its path differs each time, so that no stored answer serves.
type request struct {
	name string
	path func() string
}

// shopper makes the paths that a shop's pages ask for.
type shopper struct{ seed.Markets }

func anyOf(choices ...string) string { return choices[rand.IntN(len(choices))] }

func (s shopper) product() string { return fmt.Sprint(1 + rand.IntN(s.Products)) }

func (s shopper) ranks(count int) string {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = s.product()
	}
	return "/ranks?productId=" + strings.Join(ids, "&productId=")
}

func (s shopper) badges() string  { return s.ranks(48) }
func (s shopper) history() string { return "/products/" + s.product() + "/history" }

// anyBoard names a board that holds today, of the whole shop or of one of its segments.
func (s shopper) anyBoard() string {
	return s.Query(anyOf("DAILY", "WEEKLY", "MONTHLY", "LAST_30_DAYS")) +
		anyOf("", fmt.Sprintf("&segment=market:m%02d", 1+rand.IntN(20)), "&segment=channel:"+anyOf("web", "app", "store"))
}

// trickleRate is the events a second of a seed.Source's WithPrices: 20 of the mix and 20 price changes.
const trickleRate = 40

// askUnderWrites makes requests in an open loop while the trickle arrives. It also counts those that are refused or take over 5 s.
func askUnderWrites(ctx context.Context, shop *rig.Shop, trickle eventStream, r request, perSecond int, span time.Duration) (latencies []time.Duration, refused int64, err error) {
	var refusals atomic.Int64
	err = whileStreaming(ctx, shop, trickleRate, span, trickle, func() (err error) {
		latencies, err = load.OpenLoop(ctx, perSecond, span, func(ctx context.Context) error {
			ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
			defer cancel()
			_, err := rig.Get(ctx, shop.URL+r.path())
			if errors.Is(err, rig.ErrBusy) || errors.Is(err, context.DeadlineExceeded) {
				refusals.Add(1)
				return nil
			}
			return err
		})
		return err
	})
	return latencies, refusals.Load(), err
}
