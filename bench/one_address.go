package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
)

var addressCost = &report.Table{
	Title:   "What one address without a key costs the API, at its limit of 10 requests a second on a route",
	Columns: []string{"requests", "when", "share of a core", "CPU for each", "refused or over 5 s"},
}

// addressRateLimit is the default limit, which the other scenarios raise.
const addressRateLimit = "SHELFRANK_RATE_LIMIT=600/1m"

// measureOneAddress adds two rows for a newly started API, so the figures include summing boards that nobody has
// asked for. They leave out PostgreSQL.
//
// The first row is the first 6 s, in which callers without a key may work at full speed on a credit (see
// internal/boards/gate.go). The second is the steady state: the 6 s after a refusal has shown the credit to be used up,
// or after 30 s without one.
func (b *bench) measureOneAddress(ctx context.Context, shop *rig.Shop, api *rig.Role, trickle eventStream, r request) error {
	const mostSpansOnCredit = 5
	span := b.span(6 * time.Second)
	measure := func(when string) (row []string, refused int64, err error) {
		before, beforeErr := api.CPU(ctx)
		var latencies []time.Duration
		took, err := shop.Time(ctx, r.name+", "+when, func() (err error) {
			latencies, refused, err = askUnderWrites(ctx, shop, trickle, r, 10, span)
			return err
		})
		after, afterErr := api.CPU(ctx)
		if err := errors.Join(beforeErr, err, afterErr); err != nil {
			return nil, 0, err
		}
		used := after - before
		return []string{
			r.name, when, report.Number(100*used.Seconds()/took.Seconds()) + "%",
			report.Duration(used / time.Duration(len(latencies))), fmt.Sprintf("%d of %d", refused, len(latencies)),
		}, refused, nil
	}

	burst, refused, err := measure("at first")
	for spans := 1; err == nil && refused == 0 && spans < mostSpansOnCredit; spans++ {
		_, refused, err = askUnderWrites(ctx, shop, trickle, r, 10, span)
	}
	if err != nil {
		return err
	}
	steady, _, err := measure("steady state")
	if err != nil {
		return err
	}
	b.Add(addressCost, burst...)
	b.Add(addressCost, steady...)
	return nil
}
