package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shelfrank/shelfrank/internal/audit"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// storefront is a pipeline with lists, whose clock starts in the past and moves on.
type storefront struct {
	*pipeline
	recipes map[string]oracle.Recipe
	// watched are asked for after every step, so that the service mends them.
	watched    []oracle.ListQuery
	rushes     []string // the ids of the orders that rush has made
	halfLives  map[float64]bool
	neverFolds bool
}

func newStorefront(p *pipeline, halfLives map[float64]bool) *storefront {
	f := &storefront{pipeline: p, recipes: oracle.BuiltInLists(), halfLives: halfLives}
	f.StopClock(f.Now.Add(-200 * oneDay))
	f.markets.Ledger = f.Ledger // so that rates are set by the same clock
	var shelved []oracle.Event
	for n := range products {
		fields := testshop.Fields{"categories": []string{pick(p, "Shoes > Trail", "Shoes > Trail", "Shoes", "Hats")}, "brandName": pick(p, oracle.Brands[:2]...)}
		shelved = append(shelved, testshop.Update(oracle.ProductID(n), f.Now.Add(-500*oneDay), fields))
	}
	f.book(ledger.Kafka, shelved)
	return f
}

func TestListsMatchTheOracle(t *testing.T) {
	t.Parallel()
	runs, halfLives := 0, map[float64]bool{}
	rapid.Check(t, func(rt *rapid.T) {
		f := newStorefront(drawPipeline(t, rt, 400*oneDay), halfLives)
		f.setList("own")
		f.watched = []oracle.ListQuery{{Name: "best-sellers"}, {Name: "own"}, f.anyList(), f.anyList(), f.anyList()}
		actions := map[string]func(){
			"deliver": f.deliver, "trickle": f.trickle, "import": f.importFile, "undo": f.undo, "void": f.void, "upkeep": f.upkeep, "reweigh": f.reweigh,
			"block": f.block, "set rate": f.setRate, "remove segment": f.removeSegment, "reparent": f.reparent, "rush": f.rush, "cancel": f.cancel,
			"launch": f.launch, "change list": f.changeList, "fold": f.fold, "pass midnight": f.passMidnights,
		}
		choices := append(slices.Sorted(maps.Keys(actions)), "trickle", "trickle", "rush", "rush", "cancel", "pass midnight", "pass midnight")
		f.neverFolds = f.random.IntN(4) == 0
		f.deliver()
		f.rush()
		for range rapid.IntRange(12, 18).Draw(rt, "steps") {
			name := pick(f.pipeline, choices...)
			rt.Log(name)
			actions[name]()
			f.compareLists()
		}
		report, err := audit.Auditor{Ledger: f.Ledger, Live: f.Live}.Verify(rt.Context())
		if f.Must(err); !report.Passed() {
			rt.Fatalf("verify: %+v", report)
		}
		runs++
	})
	if runs >= 8 && len(halfLives) < len(oracle.AutoHalfLives) {
		t.Errorf("auto chose only %v, so the test must make other histories", halfLives)
	}
}

// trickle books so little that a list can be mended from its spare products.
func (f *storefront) trickle() { f.book(ledger.Kafka, f.traffic.Events(1+f.random.IntN(6), f.Now)) }

// rush gives many products, on one day, about what auto asks for. Its age then decides the half-life.
func (f *storefront) rush() {
	f.serial++
	at := f.Noon(f.Today - pick[ranking.Day](f.pipeline, 1, 1, 3, 6, 12, 29, 363))
	segment, source := pick(f.pipeline, nil, oracle.Segment{"market": "de", "channel": "app"}), pick(f.pipeline, ledger.Kafka, ledger.Source(f.serial))
	var events []oracle.Event
	for range 18 {
		order := oracle.Event{Type: oracle.Ordered, Order: fmt.Sprint("rush-", len(f.rushes)), At: at, Segment: segment}
		for n := 12; n < products; n++ {
			if f.random.IntN(5) > 0 {
				order.Items = append(order.Items, oracle.Item{Product: oracle.ProductID(n), FinalAmount: "9"})
			}
		}
		if source != ledger.Kafka {
			order.Source = strconv.Itoa(f.serial)
		}
		events, f.rushes = append(events, order), append(f.rushes, order.Order)
	}
	if f.book(source, events); source != ledger.Kafka {
		f.keepFile(source)
	}
}

func (f *storefront) cancel() {
	for range 3 {
		f.book(ledger.Kafka, []oracle.Event{testshop.Cancel(pick(f.pipeline, f.rushes...), f.Now)})
	}
}

func (f *storefront) launch() {
	var updates []oracle.Event
	for range 8 {
		f.moves++
		date := (f.Today - pick[ranking.Day](f.pipeline, -2, -1, 0, 1, 28, 29, 30, 400)).String()
		updates = append(updates, testshop.Update(oracle.ProductID(f.random.IntN(products)), f.Now.Add(time.Duration(f.moves)*time.Millisecond),
			testshop.Fields{"launchedAt": pick[any](f.pipeline, date, date, date, nil)}))
	}
	f.book(ledger.Kafka, updates)
}

func (f *storefront) changeList() {
	name := pick(f.pipeline, "own", "own", "popular", "best-sellers")
	if name == "own" || f.random.IntN(3) > 0 {
		f.setList(name)
		return
	}
	f.Must(f.Ledger.DeleteList(f.t.Context(), name, "test"))
	f.recipes[name] = oracle.BuiltInLists()[name]
}

func (f *storefront) setList(name string) {
	p := f.pipeline
	recipe := oracle.Recipe{
		Weights: pick(p, oracle.Weights{}, oracle.Weights{Order: "1", Cart: "0.3"}, oracle.Weights{Order: "2", Amount: "0.5", Like: "0.0001"},
			oracle.Weights{View: "0.1", Share: "1000"}),
		HalfLife: pick(p, 0, 0, 0, 0.5, 2.5, 7, 3650), MinOrders: pick[int64](p, 0, 0, 1, 3, 15), Private: p.random.IntN(4) == 0,
	}
	if name != "popular" {
		recipe.LaunchedWithin = pick(p, 0, 0, 0, 1, 7, 380)
	}
	f.setRecipe(name, recipe)
}

func (f *storefront) setRecipe(name string, recipe oracle.Recipe) {
	change := ranking.ListChange{Weights: "shop", HalfLife: "auto", MinOrders: new(int(recipe.MinOrders)), LaunchedWithin: &recipe.LaunchedWithin, Private: &recipe.Private}
	if recipe.Weights != (oracle.Weights{}) {
		given := slices.DeleteFunc(strings.Split(recipe.Weights.String(), ","), func(weight string) bool { return strings.HasSuffix(weight, "=") })
		change.Weights = strings.Join(given, ",")
	}
	if recipe.HalfLife != 0 {
		change.HalfLife = fmt.Sprint(recipe.HalfLife)
	}
	_, err := f.Ledger.SetList(f.t.Context(), name, change, "test")
	f.Must(err)
	f.recipes[name] = recipe
}

func (f *storefront) fold() {
	if !f.neverFolds {
		_, err := f.Ledger.FoldLists(f.t.Context())
		f.Must(err)
	}
}

// passMidnights sometimes passes so many that a stored fold is too old to start from.
// It first books orders on the last day that will leave the year, and on the first that will stay.
func (f *storefront) passMidnights() {
	morning := f.Today + pick[ranking.Day](f.pipeline, 1, 1, 1, 1, 2, 5, 31)
	var edge []oracle.Event
	for n := 12; n < products; n++ {
		edge = append(edge, testshop.Order(fmt.Sprint("edge-", morning, "-", n), oracle.ProductID(n), 1, "9", f.Noon(morning-364-ranking.Day(n%2))))
	}
	if f.book(ledger.Kafka, edge); f.random.IntN(2) == 0 {
		f.fold()
	}
	f.StopClock(f.Noon(morning))
}

// anyList has no date, and so follows the clock.
func (f *storefront) anyList() oracle.ListQuery {
	board := f.anyQuery()
	return oracle.ListQuery{
		Query: oracle.Query{Category: board.Category, Brand: board.Brand, Segment: board.Segment, IncludeAll: board.IncludeAll, Apart: f.random.IntN(3) == 0},
		Name:  pick(f.pipeline, slices.Sorted(maps.Keys(f.recipes))...), Fill: f.random.IntN(3) > 0,
	}
}

func (f *storefront) compareLists() {
	f.recount()
	want := f.oracle()
	want.Lists = f.recipes
	for _, q := range f.watched {
		q.Date = f.Today.String()
		f.compareList(want, q)
	}
	past := f.anyList()
	past.Date = (f.Today - pick[ranking.Day](f.pipeline, 0, 1, 2, 40)).String()
	f.compareList(want, past)

	for _, q := range f.watched[1:3] {
		q.Date, q.Category, q.Brand, q.Fill, q.IncludeAll = f.Today.String(), "", "", false, false
		f.compareBadges(want, q)
	}
}

func (f *storefront) query(asked oracle.ListQuery) boards.Query {
	r := request(asked.Query)
	r.List, r.NoFill = asked.Name, !asked.Fill
	q, err := r.Query(f.State(), f.Ledger.Calendar, f.Now)
	f.Must(err)
	return q
}

func (f *storefront) page(service *boards.Service, asked oracle.ListQuery) *boards.Page {
	state, err := service.Mirror.Sync(f.t.Context())
	f.Must(err)
	page, err := service.Page(f.t.Context(), state, f.query(asked), 0, f.Depth, boards.Trusted)
	f.Must(err)
	return page
}

func (f *storefront) compareList(shop *oracle.Shop, asked oracle.ListQuery) {
	page, want, recipe := f.page(f.service, asked), shop.List(asked), f.recipes[asked.Name]
	what := fmt.Sprintf("%+v of %+v on %s", asked, recipe, f.Today)
	f.Expect("half-life of "+what, fmt.Sprint(page.HalfLifeDays), fmt.Sprint(want.HalfLife))
	if recipe.HalfLife == 0 {
		f.halfLives[want.HalfLife] = true
	}
	shown := make([]oracle.Shown, len(page.Content))
	for i, item := range page.Content {
		value, _ := item.Score.Float64() // 0 without a score
		shown[i] = oracle.Shown{Product: item.ProductID, Value: value, Filled: item.Filled}
	}
	if err := want.Check(shown, f.Depth); err != nil {
		f.t.Errorf("%s: %v", what, err)
	}

	asked.Fill, asked.AtStart = false, true
	before := shop.List(asked)
	for _, item := range page.Content {
		if rank := or(item.PreviousRank, 0); !item.Filled && !before.Allows(item.ProductID, rank, f.Depth) {
			f.t.Errorf("%s: the previous rank of %s is %d, but the day began with %v", what, item.ProductID, rank, before)
		}
	}
}

// compareBadges compares every product's rank on a list, and in two categories.
func (f *storefront) compareBadges(shop *oracle.Shop, asked oracle.ListQuery) {
	ids := slices.Sorted(maps.Keys(shop.Catalog))
	var results []*boards.RankedProduct
	testenv.Eventually(f.t, "ranks catch up", func() bool {
		found, trailing, err := f.service.RankedProducts(f.t.Context(), f.State(), ids, f.query(asked), boards.Trusted)
		f.Must(err)
		results = found
		return !trailing
	})
	for _, asked.Category = range []string{"", "Shoes", "Hats"} {
		want := shop.List(asked)
		for i, id := range ids {
			rank := or(results[i].Rank, 0)
			if asked.Category != "" {
				rank = 0
				for _, badge := range results[i].CategoryRanks {
					if badge.Category == asked.Category {
						rank = badge.Rank
					}
				}
			}
			if !asked.Apart {
				id = shop.Owner(id)
			}
			if !want.Allows(id, rank, f.Depth) {
				f.t.Errorf("%+v of %+v: %s has the badge %d, but the list is %v", asked, f.recipes[asked.Name], id, rank, want)
			}
		}
	}
}

func TestMidnightDoesNotChangeTheOrderOfAList(t *testing.T) {
	t.Parallel()
	f := newStorefront(newPipeline(t, "America/Santiago", 16, 100, 100*oneDay), nil)
	for name, halfLife := range map[string]float64{"half": 0.5, "three": 3, "odd": 2.7, "week": 7} {
		f.setRecipe(name, oracle.Recipe{HalfLife: halfLife})
	}
	delete(f.recipes, "new-arrivals") // launches grow old at midnight
	order := func(service *boards.Service, name string) (string, float64) {
		page := f.page(service, oracle.ListQuery{Name: name})
		return testshop.Join(page.Content, func(item boards.Item) string { return item.ProductID }), page.HalfLifeDays
	}
	for night := range 8 {
		f.deliver()
		f.bookTies(night)
		f.recount()
		midnight := f.Ledger.Calendar.At(f.Today+1, 0)
		f.StopClock(midnight.Add(-time.Microsecond))
		evening, halfLives := map[string]string{}, map[string]float64{}
		for name := range f.recipes {
			evening[name], halfLives[name] = order(f.service, name)
		}
		if f.StopClock(midnight); night%3 == 1 {
			f.fold()
		}
		for replica, service := range map[string]*boards.Service{"running": f.service, "new": boards.New(mirror.New(f.Ledger, mirror.Searchable), f.Live, f.Depth)} {
			for name := range f.recipes {
				if morning, halfLife := order(service, name); halfLife == halfLives[name] {
					f.Expect(fmt.Sprintf("%s after night %d, on a %s replica", name, night, replica), morning, evening[name])
				}
			}
		}
		f.StopClock(f.Noon(f.Today))
	}
}

// bookTies gives new products values that are equal on paper, from different signals and days. A view is worth 0.1, a like 0.2 and a cart 0.3.
func (f *storefront) bookTies(night int) {
	var events []oracle.Event
	for i, made := range []map[ranking.Day]string{
		{0: "vvv"}, {0: "c"}, {0: "lv"}, {0: "vvv"}, {3: "cc"}, {3: "vvvv", 0: "v"}, {7: "lll"}, {7: "l", 0: "l"}, {1: "cccc"},
	} {
		product := fmt.Sprintf("tie-%d-%d", night, i)
		for age, signals := range made {
			for n, signal := range signals {
				kind := map[rune]string{'v': oracle.Viewed, 'l': oracle.Liked, 'c': oracle.Carted}[signal]
				events = append(events, oracle.Event{Type: kind, Product: product, User: fmt.Sprint(age, "-", n), At: f.Now.Add(-time.Duration(age) * oneDay)})
			}
		}
	}
	f.book(ledger.Kafka, events)
}
