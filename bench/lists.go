package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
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
	for _, step := range []func(context.Context) error{t.withoutFolds, t.checkOrder, t.fold, t.cold, t.checkOrder, t.warm, t.badgesUnderWrites, t.oneAddressOnLists} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	t.stopRoles()
	for _, role := range slices.Sorted(maps.Keys(t.peaks)) {
		work := fmt.Sprintf("peak memory of the %s, with lists of %s products", role, report.Count(year.Products))
		b.addPeakMemory(work, t.peaks[role])
	}
	return nil
}

func (t *listsTrial) stopRoles() {
	for _, role := range t.shop.Roles() {
		t.peaks[role.Name] = max(t.peaks[role.Name], rig.PeakMemory(role.PID()))
	}
	t.shop.Stop()
}

func (t *listsTrial) firstRequest(ctx context.Context, label, path string) (time.Duration, error) {
	t.stopRoles()
	return timeFirstRequest(ctx, t.shop, label, path)
}

func (t *listsTrial) withoutFolds(ctx context.Context) error {
	if _, err := t.shop.Pool.Exec(ctx, `delete from folds`); err != nil { // the worker that built the kept boards may have begun some
		return err
	}
	for _, list := range []string{"best-sellers", "popular"} {
		work := fmt.Sprintf("a new API's first page of %s, without stored folds", list)
		took, err := t.firstRequest(ctx, work, "/lists/"+list)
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
			times, err := inTurns(t.runs, func() (time.Duration, error) { return t.firstRequest(ctx, work, "/lists/"+list+"?size=20"+scope[1]) })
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
		var (
			latencies []time.Duration
			refused   int64
		)
		if _, err := t.shop.Time(ctx, r.name, func() (err error) {
			latencies, refused, err = askUnderWrites(ctx, t.shop, t.trickle, r, 20, t.span(5*time.Second))
			return err
		}); err != nil {
			return err
		}
		t.Figure("p95 of "+r.name+", under 20 events and 20 price changes a second",
			fmt.Sprintf("%s, %d refused", report.Duration(report.Quantile(latencies, 0.95)), refused))
	}
	return nil
}

// oneAddressOnLists measures what a caller without a key costs who names another list, category and market each time.
func (t *listsTrial) oneAddressOnLists(ctx context.Context) error {
	person := shopper{seed.Markets{Products: t.year.Products}}
	anyList := func() string { return anyOf(builtInLists...) }
	anyMarket := func() string { return anyOf("", fmt.Sprintf("&segment=market:m%02d", 1+rand.IntN(seed.YearMarkets))) }
	for _, r := range []request{
		{"a list's page", func() string { return "/lists/" + anyList() + "?size=100" + anyMarket() + departmentFilter(rand.Int()) }},
		{"ranks of 100 products on a list", func() string { return person.ranks(100) + "&list=" + anyList() + anyMarket() }},
		{"a product on a list", func() string { return "/products/" + person.product() + "?list=" + anyList() + anyMarket() }},
	} {
		t.stopRoles()
		api, err := t.shop.StartRole(ctx, rig.API, addressRateLimit)
		if err != nil {
			return err
		}
		if err := t.shop.Start(ctx, rig.Consumer); err != nil {
			return err
		}
		if err := t.measureOneAddress(ctx, t.shop, api, t.trickle, r); err != nil {
			return err
		}
	}
	return nil
}
