package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/load"
	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
	"github.com/shelfrank/shelfrank/workflows"
)

var builtInLists = []string{"best-sellers", "popular", "most-wished", "new-arrivals"}

// listsTrial is a shop with a seed.Year, and the most memory that each of its roles has had.
type listsTrial struct {
	*bench
	shop    *rig.Shop
	year    seed.Year
	trickle eventStream
	peaks   map[string]int64
}

// lists measures the built-in lists at 1M products with a year of history in four markets: cold, before and after
// FoldLists; warm; and under 20 events and 20 price changes a second. The top of best-sellers must equal a plain sum
// over the orders, with and without stored folds. A role's memory is its peak over the whole scenario.
func (b *bench) lists(ctx context.Context) error {
	year := seed.Year{Products: b.size(1_000_000), Now: time.Now().UTC()}
	shop, err := b.keptShop(ctx, fmt.Sprint("year_", year.Products, year.Now.Format("_20060102")), func(shop *rig.Shop) error {
		return shop.Load(ctx, seed.Catalog(year.Products), year.Events())
	})
	if err != nil {
		return err
	}
	defer shop.Close()
	t := &listsTrial{b, shop, year, seed.Traffic{Products: year.Products, Mix: true}.Source().WithPrices, map[string]int64{}}
	for _, step := range []func(context.Context) error{t.withoutFolds, t.checkOrder, t.fold, t.cold, t.checkOrder, t.warm, t.badgesUnderWrites, t.walks} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	t.stopRoles()
	for _, role := range slices.Sorted(maps.Keys(t.peaks)) {
		work := fmt.Sprintf("peak memory of the %s, with lists of %s products", role, report.Count(year.Products))
		b.AtMost(work, []float64{float64(t.peaks[role])}, memoryLimit, func(bytes float64) string { return report.Megabytes(int64(bytes)) })
	}
	return nil
}

func (t *listsTrial) stopRoles() {
	for _, role := range t.shop.Roles() {
		t.peaks[role.Name] = max(t.peaks[role.Name], rig.PeakMemory(role.PID()))
	}
	t.shop.Stop()
}

// first times the first request to a newly started API.
func (t *listsTrial) first(ctx context.Context, label, path string) (time.Duration, error) {
	t.stopRoles()
	if err := t.shop.Start(ctx, rig.API); err != nil {
		return 0, err
	}
	return t.shop.Time(ctx, label, func() error { _, err := rig.Get(ctx, t.shop.URL+path); return err })
}

func (t *listsTrial) withoutFolds(ctx context.Context) error {
	if _, err := t.shop.Pool.Exec(ctx, `delete from folds`); err != nil { // the worker that built the kept boards may have begun some
		return err
	}
	for _, list := range []string{"best-sellers", "popular"} {
		work := fmt.Sprintf("a new API's first page of %s, without stored folds", list)
		took, err := t.first(ctx, work, "/lists/"+list)
		if err != nil {
			return err
		}
		t.Figure(work, report.Duration(took))
	}
	return nil
}

func (t *listsTrial) fold(ctx context.Context) error {
	t.stopRoles()
	if err := t.shop.Start(ctx, rig.Worker); err != nil {
		return err
	}
	took, err := t.shop.Time(ctx, "fold lists", func() error { _, err := t.shop.Workflow(ctx, workflows.FoldListsType); return err })
	t.Figure(fmt.Sprintf("FoldLists from nothing, at %s products and a year of history", report.Count(t.year.Products)), report.Duration(took))
	return err
}

// cold gives each page an API of its own, so that none gains from what another has loaded.
func (t *listsTrial) cold(ctx context.Context) error {
	for _, list := range builtInLists {
		for _, scope := range [][2]string{{"the whole shop", ""}, {"a category", departmentFilter(1)}, {"the largest market", "&segment=market:m01"}} {
			work := fmt.Sprintf("a new API's first page of %s, for %s", list, scope[0])
			times, err := inTurns(t.runs, func() (time.Duration, error) { return t.first(ctx, work, "/lists/"+list+"?size=20"+scope[1]) })
			if err != nil {
				return err
			}
			t.Limit(work, times[0], 500*time.Millisecond)
		}
	}
	return nil
}

// checkOrder allows the 0.01% by which a value may differ, so products that close may swap.
func (t *listsTrial) checkOrder(ctx context.Context) error {
	body, err := t.shop.Call(ctx, http.MethodGet, fmt.Sprint("/lists/best-sellers?fill=false&size=", board.Depth), nil)
	var page struct {
		Data struct {
			HalfLifeDays float64
			Content      board.Board
		}
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, &page); err != nil {
		return err
	}
	values := t.year.BestSellers(page.Data.HalfLifeDays)
	want := slices.Sorted(maps.Values(values))
	slices.Reverse(want)
	if got := len(page.Data.Content); got == 0 || got != min(board.Depth, len(want)) {
		return fmt.Errorf("best-sellers has %d of %d products", got, len(want))
	}
	for i, line := range page.Data.Content {
		score, err := line.Score.Float64()
		if plain := values[line.ProductID]; err != nil || max(math.Abs(score-plain), math.Abs(want[i]-plain)) > 1e-4*want[i] {
			return fmt.Errorf("best-sellers has %v at rank %d; by a plain sum that product is worth %v, and that rank %v", line, i+1, plain, want[i])
		}
	}
	return nil
}

// warm has wrk ask for a list's top 20 and for today's, with the limiter on.
func (t *listsTrial) warm(ctx context.Context) error {
	saturate := func(path string) func() (float64, error) {
		return func() (float64, error) {
			if _, err := rig.Get(ctx, t.shop.URL+path); err != nil {
				return 0, err
			}
			return load.Saturate(ctx, t.shop.URL+path, t.span(3*time.Second))
		}
	}
	rates, err := inTurns(t.runs, saturate("/lists/popular"), saturate("/rankings"))
	if err == nil {
		t.Rates("a warm top-20 page of popular", rates[0], "one of today's board", rates[1], 0.9)
	}
	return err
}

// ask makes requests in an open loop, under the writes, and counts those that are refused or take over 5 s.
func (t *listsTrial) ask(ctx context.Context, r request, perSecond int, span time.Duration) (latencies []time.Duration, refused int64, err error) {
	var refusals atomic.Int64
	_, err = t.shop.Time(ctx, r.name, func() error {
		return whileStreaming(ctx, t.shop, 40, span, t.trickle, func() (err error) {
			latencies, err = load.OpenLoop(ctx, perSecond, span, func(ctx context.Context) error {
				ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
				defer cancel()
				_, err := rig.Get(ctx, t.shop.URL+r.path())
				if errors.Is(err, rig.ErrBusy) || errors.Is(err, context.DeadlineExceeded) {
					refusals.Add(1)
					return nil
				}
				return err
			})
			return err
		})
	})
	return latencies, refusals.Load(), err
}

func (t *listsTrial) badgesUnderWrites(ctx context.Context) error {
	if err := t.shop.Start(ctx, rig.Consumer); err != nil {
		return err
	}
	person := shopper{seed.Markets{Products: t.year.Products}}
	for _, by := range []string{"period=DAILY", "list=best-sellers", "list=popular"} {
		r := request{"48 badges by " + by, func() string { return person.badges() + "&" + by }}
		if _, err := rig.Get(ctx, t.shop.URL+r.path()); err != nil {
			return err
		}
		latencies, refused, err := t.ask(ctx, r, 20, t.span(5*time.Second))
		if err != nil {
			return err
		}
		t.Figure("p95 of "+r.name+", under 20 events and 20 price changes a second",
			fmt.Sprintf("%s, %d refused", report.Duration(report.Quantile(latencies, 0.95)), refused))
	}
	return nil
}

// walks is oneAddress for lists: each request names another list, category and market.
func (t *listsTrial) walks(ctx context.Context) error {
	person := shopper{seed.Markets{Products: t.year.Products}}
	anyList := func() string { return anyOf(builtInLists...) }
	anyMarket := func() string { return anyOf("", fmt.Sprintf("&segment=market:m%02d", 1+rand.IntN(seed.YearMarkets))) }
	for _, r := range []request{
		{"a list's page", func() string { return "/lists/" + anyList() + "?size=100" + anyMarket() + departmentFilter(rand.Int()) }},
		{"ranks of 100 products on a list", func() string { return person.ranks(100) + "&list=" + anyList() + anyMarket() }},
		{"a product on a list", func() string { return "/products/" + person.product() + "?list=" + anyList() + anyMarket() }},
	} {
		t.stopRoles()
		api, err := t.shop.StartRole(ctx, rig.API, "SHELFRANK_RATE_LIMIT=600/1m")
		if err != nil {
			return err
		}
		startErr := t.shop.Start(ctx, rig.Consumer)
		before, beforeErr := api.CPU(ctx)
		started := time.Now()
		answers, refused, err := t.ask(ctx, r, 10, t.span(6*time.Second))
		after, afterErr := api.CPU(ctx)
		if err := errors.Join(startErr, beforeErr, err, afterErr); err != nil {
			return err
		}
		used := after - before
		t.Add(addressCost, r.name, report.Number(100*used.Seconds()/time.Since(started).Seconds())+"%",
			report.Duration(used/time.Duration(len(answers))), fmt.Sprintf("%d of %d", refused, len(answers)))
	}
	return nil
}
