package e2e

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/publish"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func init() {
	// Flags given to go test are parsed later, and win.
	for name, value := range map[string]string{"rapid.seed": "20260415", "rapid.checks": "8", "rapid.shrinktime": "10s", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

const (
	products = 40
	oneDay   = 24 * time.Hour
	history  = 12 * oneDay
)

// pipeline is a real shop, beside the list of events from which the oracle says what it should show.
type pipeline struct {
	*testshop.Shop
	t       testing.TB
	random  *rand.Rand
	service *boards.Service // lives as long as the shop, so its caches are put to the test

	markets *testshop.Markets
	traffic *oracle.Generator
	waiting []oracle.Event // made but not yet delivered
	booked  []oracle.Event
	files   []ledger.Source
	serial  int
	moves   int
	voided  map[string]bool // the marks of views and the like
	removed map[string]bool // labels
	blocked map[string]bool
}

func newPipeline(t testing.TB, zone string, seed uint64, depth int, history time.Duration) *pipeline {
	p := &pipeline{
		Shop: testshop.New(t, zone), t: t, random: rand.New(rand.NewPCG(seed, 2)), traffic: oracle.NewGenerator(seed, products, history).WithMarkets(),
		voided: map[string]bool{}, removed: map[string]bool{}, blocked: map[string]bool{},
	}
	p.StopClock(p.Now)
	var err error
	p.markets, err = testshop.OpenMarkets(t.Context(), p.Pool, zone)
	p.Must(err)
	p.Depth, p.service = depth, boards.New(p.Mirror, p.Live, depth)
	return p
}

func drawPipeline(t *testing.T, rt *rapid.T, history time.Duration) *pipeline {
	zone := rapid.SampledFrom([]string{"Europe/Berlin", "Asia/Kathmandu", "America/Santiago", "Pacific/Kiritimati", "America/St_Johns", "UTC"}).Draw(rt, "zone")
	p := newPipeline(trial{t, rt}, zone, rapid.Uint64().Draw(rt, "seed"), rapid.SampledFrom([]int{1, 3, 100}).Draw(rt, "depth"), history)
	if rapid.Bool().Draw(rt, "many shards") {
		p.spreadOverShards()
	}
	return p
}

func TestPipelineMatchesTheOracle(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		p := drawPipeline(t, rt, history)
		actions := map[string]func(){
			"deliver": p.deliver, "repeat": p.repeat, "import": p.importFile, "undo": p.undo, "void": p.void,
			"upkeep": p.upkeep, "project": p.Project, "reweigh": p.reweigh, "block": p.block, "compare": p.compare,
			"set rate": p.setRate, "remove segment": p.removeSegment, "reparent": p.reparent, "recount": p.recount,
		}
		// The pipeline's own source picks, because rapid favours the first choices and short runs.
		choices := []string{
			"deliver", "deliver", "deliver", "deliver", "repeat", "import", "import", "import", "undo", "void", "upkeep", "upkeep",
			"project", "reweigh", "block", "set rate", "set rate", "remove segment", "reparent", "reparent", "recount", "compare", "compare",
		}
		for range rapid.IntRange(20, 30).Draw(rt, "steps") {
			name := pick(p, choices...)
			rt.Log(name)
			actions[name]()
		}
		p.compare()
	})
}

// trial makes one run of a property the owner of servers and failures.
type trial struct {
	testing.TB
	run *rapid.T
}

func (t trial) Context() context.Context          { return t.run.Context() }
func (t trial) Cleanup(do func())                 { t.run.Cleanup(do) }
func (t trial) Errorf(format string, args ...any) { t.run.Fatalf(format, args...) }
func (t trial) Fatalf(format string, args ...any) { t.run.Fatalf(format, args...) }

func pick[T any](p *pipeline, choices ...T) T { return choices[p.random.IntN(len(choices))] }

func (p *pipeline) anyProduct() string { return oracle.ProductID(p.random.IntN(12)) }

// spreadOverShards puts idle products between the busy ones, which then fall in different shards.
func (p *pipeline) spreadOverShards() {
	for n := 0; n < products; n += 10 {
		var views []oracle.Event
		for i := range 1024 {
			views = append(views, testshop.View(fmt.Sprint("idle-", n, "-", i), time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)))
		}
		for i := n / 10; i < products; i += products / 10 {
			views[i].Product = oracle.ProductID(i)
		}
		const scaffold = ledger.Source(1000)
		p.BookFrom(scaffold, views...)
		_, err := p.Ledger.UndoFile(p.t.Context(), scaffold, ledger.Apply)
		p.Must(err)
	}
}

// take returns some of the traffic out of order, so that a cancel or a refund may come long before its order.
func (p *pipeline) take() []oracle.Event {
	p.waiting = append(p.waiting, p.traffic.Events(150-len(p.waiting), p.Now)...)
	p.random.Shuffle(len(p.waiting), func(i, j int) { p.waiting[i], p.waiting[j] = p.waiting[j], p.waiting[i] })
	count := 40 + p.random.IntN(80)
	taken := slices.Clone(p.waiting[:count])
	p.waiting = p.waiting[count:]
	return taken
}

// book cuts events into batches of any size.
func (p *pipeline) book(source ledger.Source, events []oracle.Event) {
	events = slices.DeleteFunc(events, func(e oracle.Event) bool {
		return slices.ContainsFunc(marks(e), func(mark string) bool { return p.voided[mark] }) ||
			slices.ContainsFunc(e.Segment.Labels(), func(label string) bool { return p.removed[label] })
	})
	p.booked = append(p.booked, events...)
	for len(events) > 0 {
		size := min(len(events), pick(p, 1, 2, 15, 60, 200))
		p.BookFrom(source, events[:size]...)
		events = events[size:]
	}
}

func (p *pipeline) deliver() { p.book(ledger.Kafka, p.take()) }

// repeat sends again, live, some of what any source has brought.
func (p *pipeline) repeat() {
	var again []oracle.Event
	for _, e := range p.booked {
		onlyForFiles := e.Row || e.Type == oracle.Ordered && e.Order == ""
		if !onlyForFiles && p.random.IntN(len(p.booked)) < 40 {
			e.Source = ""
			again = append(again, e)
		}
	}
	p.book(ledger.Kafka, again)
}

// importFile books traffic as a file, of messages or of rows. Its orders, likes and updates meet those of other sources.
func (p *pipeline) importFile() {
	p.serial++
	source, asRows := ledger.Source(p.serial), pick(p, true, false)
	var events []oracle.Event
	for _, e := range p.take() {
		e.Source = strconv.Itoa(p.serial)
		// A refund's rows add up to another refund than its message.
		if e.ID != "" && e.Order != "" && asRows {
			e.ID += "-file-" + e.Source
		}
		if e.Type == oracle.Ordered && p.random.IntN(6) == 0 {
			e.Order = ""
		}
		if !asRows || len(e.Items) == 0 {
			events = append(events, e)
			continue
		}
		for _, item := range e.Items {
			e.Row, e.Items, e.Discount = true, []oracle.Item{item}, ""
			events = append(events, e)
		}
	}
	p.random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	p.book(source, events)
	p.keepFile(source)
}

func (p *pipeline) keepFile(source ledger.Source) {
	if p.files = append(p.files, source); len(p.files) > 4 {
		p.undo() // the catalog remembers no more imports than that
	}
}

func (p *pipeline) undo() {
	if len(p.files) == 0 {
		return
	}
	source := pick(p, p.files...)
	for _, mode := range []ledger.Mode{ledger.Preview, ledger.Apply} {
		_, err := p.Ledger.UndoFile(p.t.Context(), source, mode)
		p.Must(err)
	}
	p.files = slices.DeleteFunc(p.files, func(s ledger.Source) bool { return s == source })
	p.booked = slices.DeleteFunc(p.booked, func(e oracle.Event) bool { return e.Source == strconv.Itoa(int(source)) })
}

func (p *pipeline) void() {
	product, last := p.anyProduct(), p.Today-ranking.Day(p.random.IntN(3))
	span := ranking.Span{First: last - ranking.Day(p.random.IntN(3)), Last: last}
	if known, err := p.Ledger.ProductsByID(p.t.Context(), product); err == nil && len(known) == 0 {
		return
	}
	shop := p.oracle()
	window := shop.Days(span.First.String(), span.Last.String())
	counts := shop.Counts(window)[product]
	mode := pick(p, ledger.Apply, ledger.Apply, ledger.Preview)
	removed, err := p.Ledger.Void(p.t.Context(), product, span, mode, "test")
	p.Must(err)
	p.Expect("voided", fmt.Sprint(removed), fmt.Sprint(ledger.Removed{Views: counts.Views, Signals: counts.Further["cart"] + counts.Further["share"], Likes: counts.Likes}))
	if mode == ledger.Preview {
		return
	}

	var left []oracle.Event
	for _, e := range p.booked {
		within := e.Product == product && !e.At.Before(window.From) && e.At.Before(window.Until)
		if within && e.CountsAsView() {
			for _, mark := range marks(e) {
				p.voided[mark] = true
			}
			continue
		}
		if within && e.Type == oracle.Liked {
			e.Type = oracle.Unliked
		}
		left = append(left, e)
	}
	p.booked = left
}

// marks are what a view's repeats are told by. The ledger remembers those of a voided view and the oracle does not, so none is sent again.
func marks(e oracle.Event) (marks []string) {
	if e.ID != "" {
		marks = append(marks, e.Type+" "+e.ID)
	}
	if visitor := cmp.Or(e.Visitor, e.User); visitor != "" {
		marks = append(marks, e.Type+" "+visitor+" "+e.Product)
	}
	return marks
}

// reparent moves some of the best sellers, which makes chains, loops and orders of several variants.
func (p *pipeline) reparent() {
	var moves []oracle.Event
	for range 1 + p.random.IntN(4) {
		p.moves++
		n := p.random.IntN(8)
		parent := pick[any](p, nil, oracle.ProductID(n+1), oracle.ProductID(n+1), p.anyProduct())
		moves = append(moves, testshop.Update(oracle.ProductID(n), p.Now.Add(time.Duration(p.moves)*time.Millisecond), testshop.Fields{"parentId": parent}))
	}
	p.book(ledger.Kafka, moves)
}

func (p *pipeline) recount() {
	_, err := p.Ledger.Recount(p.t.Context())
	p.Must(err)
}

func (p *pipeline) upkeep() { p.Must(p.Ledger.Upkeep(p.t.Context())) }

func (p *pipeline) reweigh() {
	weight := func() string { return pick(p, "0", "0.0001", "0.1", "0.3333", "2", "1000") }
	p.markets.Weights = oracle.Weights{
		View: weight(), Like: weight(), Order: weight(), Amount: weight(), Cart: weight(), Share: weight(), CarryOver: pick(p, "0", "0.1", "0.3333", "1"),
	}
	_, err := p.Ledger.SetWeights(p.t.Context(), p.markets.Weights.String(), "test")
	p.Must(err)
}

func (p *pipeline) block() {
	product := p.anyProduct()
	p.blocked[product] = !p.blocked[product]
	p.Must(p.Ledger.SetBlocked(p.t.Context(), product, p.blocked[product], "test"))
}

func (p *pipeline) setRate() {
	from := p.Today - ranking.Day(pick(p, -1, 0, 0, 1, 2, 5, 20))
	p.Must(p.markets.SetRate(p.t.Context(), pick(p, oracle.ForeignCurrencies...), from, p.traffic.Rate()))
}

// removeSegment frees a label that a live event has named. The shop sends it no more.
func (p *pipeline) removeSegment() {
	text := pick(p, "market:de-AT", "channel:web")
	if p.removed[text] || !slices.ContainsFunc(p.booked, func(e oracle.Event) bool { return e.Source == "" && slices.Contains(e.Segment.Labels(), text) }) {
		return
	}
	label, err := ranking.ParseLabel(text)
	p.Must(err)
	mode := pick(p, ledger.Apply, ledger.Apply, ledger.Preview)
	_, err = p.Ledger.RemoveSegment(p.t.Context(), label, mode, "test")
	p.Must(err)
	p.removed[text] = mode == ledger.Apply
}

func (p *pipeline) oracle() *oracle.Shop {
	shop := p.markets.Oracle(p.booked)
	shop.Blocked, shop.Removed = p.blocked, p.removed
	return shop
}

// publishInParts builds as WeeklyRanking does, while upkeep and the booking of some views move on from the planned version.
func (p *pipeline) publishInParts(edition ranking.Edition, views int) {
	ctx, plan := p.t.Context(), publish.Plan{Edition: edition, Version: p.State().Version, Shards: cells.AllShards}
	plan.WindowDays = p.State().DaysWithData(edition.Timeframe(), "")
	p.BookFrom(999, testshop.Views(views, p.anyProduct(), p.Noon(min(edition.Last, p.Today-1)))...)
	p.upkeep()
	builder, run := p.Builder(), p.StartRun()
	for _, shard := range plan.Shards {
		_, err := builder.StageShard(ctx, run, edition, plan.Version, shard)
		p.Must(err)
	}
	_, err := builder.Stage(ctx, run, plan)
	p.Must(err)
	_, err = publish.Swap(ctx, p.Pool, run, edition)
	p.Must(err)
	_, err = p.Ledger.UndoFile(ctx, 999, ledger.Apply)
	p.Must(err)
}
