package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/bench/report"
)

// segments asks for pages of the largest of 20 markets, and of one of its 3 channels, each as the first request
// to a newly started API. The boards of 30 days must equal those worked out from the events.
func (b *bench) segments(ctx context.Context) error {
	shop, markets, err := b.marketsShop(ctx, b.size(1_000_000))
	if err != nil {
		return err
	}
	defer shop.Close()
	for _, labels := range [][]string{{"market:m01"}, {"market:m01", "channel:web"}} {
		var query string
		for _, period := range []string{"DAILY", "LAST_30_DAYS"} {
			query = markets.Query(period) + "&segment=" + strings.Join(labels, "&segment=")
			work := fmt.Sprintf("a new API's first %s page of %s, at %s products", period, strings.Join(labels, " and "), report.Count(markets.Products))
			times, err := inTurns(b.runs, func() (time.Duration, error) {
				shop.Stop()
				return timeFirstRequest(ctx, shop, work, "/rankings?"+query)
			})
			if err != nil {
				return err
			}
			b.Limit(work, times[0], 500*time.Millisecond)
		}
		if err := shop.AwaitPublic(ctx, query, markets.Tally(30, labels...).Top()); err != nil {
			return err
		}
	}
	return nil
}
