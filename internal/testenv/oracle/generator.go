package oracle

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"
)

// Categories and Brands are those that a Generator gives its products.
var (
	Categories = []string{"Shoes", "Shoes > Trail", "Shoes > Road > Racing", "Shoestrings", "Hats", "Sale"}
	Brands     = []string{"Acme", "Borealis", "Čech & Söhne"}
)

// Generator makes a shop's traffic with all that goes wrong in it: repeats, conflicts, late events, cancels
// and refunds that overtake their orders, returns, edits, variants, visitors who come back.
// What it makes counts the same in any order of arrival.
type Generator struct {
	random   *rand.Rand
	products int
	history  time.Duration
	prefix   string
	serial   int
	past     []Event
	orders   []Event
	markets  bool
}

// NewGenerator returns a generator over that many products, whose events happen up to history ago.
// Generators with different seeds use different event and order ids.
func NewGenerator(seed uint64, products int, history time.Duration) *Generator {
	return &Generator{random: rand.New(rand.NewPCG(seed, 1)), products: products, history: history, prefix: fmt.Sprint(seed, "-")}
}

// ProductID returns the id of the nth product, from 0. The first few are those whose ties are easily ordered wrongly.
func ProductID(n int) string {
	if awkward := []string{"10", "a", "2", "B", "100", "b", "é", "007", "9223372036854775807", "x y/z"}; n < len(awkward) {
		return awkward[n]
	}
	return strconv.Itoa(1000 + n)
}

// Events returns the next count events, none of them after now.
func (g *Generator) Events(count int, now time.Time) []Event {
	events := make([]Event, count)
	for i := range events {
		events[i] = g.Next(now)
	}
	return events
}

// Next returns an event that is not after now.
func (g *Generator) Next(now time.Time) Event {
	g.serial++
	e := Event{At: g.time(now)}
	roll := g.random.IntN(100)
	isRepeat := roll < 8 && len(g.past) > 0
	switch {
	case isRepeat:
		e = pick(g, g.past...)
	case roll < 36:
		e = g.view(e)
	case roll < 48:
		e.Type, e.Product, e.User = pick(g, Liked, Liked, Unliked), g.product(), pick(g, "1", "2", "ann")
		if len(g.past) > 0 && g.oneIn(3) {
			e = g.contradict(e, pick(g, g.past...))
		}
	case roll < 64 || len(g.orders) == 0:
		e.Type, e.Order = Ordered, g.id("o")
		e = g.fill(e)
		if g.orders = remember(g.orders, e); g.oneIn(8) {
			e.Type = OrderUpdated // a stream of changes may never tell of the creation
		}
	case roll < 88:
		e = g.followUp(e, pick(g, g.orders[max(0, len(g.orders)-pick(g, 3, 200)):]...))
	default:
		// No two updates share a time, since then their order of arrival would matter.
		e.At = e.At.Truncate(time.Second).Add(time.Duration(g.serial%1e6)*time.Microsecond - time.Second)
		e.Type, e.Product, e.Fields = Updated, g.product(), g.fields()
	}
	if g.markets && !isRepeat {
		e = g.localize(e)
	}
	if isRepeat && e.CountsAsView() && g.oneIn(2) {
		e.At = g.time(now) // an id repeats only within its hour
	}
	e.Spelling = uint8(g.random.IntN(16))
	g.past = remember(g.past, e)
	return e
}

func remember(events []Event, e Event) []Event {
	return append(events[max(0, len(events)-200):], e)
}

func pick[T any](g *Generator, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g *Generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

func (g *Generator) id(kind string) string { return kind + g.prefix + strconv.Itoa(g.serial) }

// product favours the first products, as shoppers do.
func (g *Generator) product() string {
	return ProductID(g.random.IntN(1 + g.random.IntN(g.products)))
}

// time favours the present, and the edges of hours.
func (g *Generator) time(now time.Time) time.Time {
	reach := min(g.history, pick(g, time.Hour, 50*time.Hour, g.history))
	at := now.Add(-time.Duration(g.random.Int64N(int64(reach) + 1))).Truncate(time.Microsecond)
	if g.oneIn(6) {
		return at.Truncate(time.Hour).Add(pick(g, 0, -time.Microsecond))
	}
	return at
}

// view often has the visitor, the product and the time of an earlier one, under an id of its own.
func (g *Generator) view(e Event) Event {
	e.Type, e.Product, e.ID = Viewed, g.product(), pick(g, "", g.id("v"))
	e.Visitor, e.User = pick(g, "", "", "1", "ann"), pick(g, "", "", "1", "2")
	if len(g.past) > 0 {
		if earlier := pick(g, g.past...); earlier.CountsAsView() {
			e.Product, e.At, e.Visitor = earlier.Product, earlier.At, earlier.Visitor
		}
	}
	return e
}

// contradict gives a like or an unlike the very time of an earlier one.
func (g *Generator) contradict(e, earlier Event) Event {
	if earlier.Type == Liked || earlier.Type == Unliked {
		e.Product, e.User, e.At = earlier.Product, earlier.User, earlier.At
	}
	return e
}

func (g *Generator) amount() string {
	return pick(g, "0", "5", "19.99", "19.99", "30000.0", "1.0E7", "0.00005", "33.33335", strconv.Itoa(g.random.IntN(500)))
}

func (g *Generator) fields() map[string]any {
	choices := []struct {
		field string
		value any
	}{
		{"productName", pick(g, "Trail shoe", "<script>", "=1+1", "모자")},
		{"brandName", pick(g, Brands...)},
		{"brandName", pick(g, Brands...)},
		{"categories", []string{pick(g, Categories...)}},
		{"categories", []string{pick(g, Categories...), pick(g, Categories...)}},
		{"price", pick(g, "19.99", "10000")},
		{"parentId", g.product()},
		{"hidden", g.oneIn(3)},
		{"inStock", !g.oneIn(3)},
	}
	fields := map[string]any{}
	for range 1 + g.random.IntN(3) {
		choice := pick(g, choices...)
		if fields[choice.field] = choice.value; g.oneIn(6) {
			fields[choice.field] = nil
		}
	}
	return fields
}
