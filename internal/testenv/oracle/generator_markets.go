package oracle

import (
	"maps"
	"slices"
)

// Filters are boards worth asking for in the traffic of WithMarkets.
var Filters = []Filter{
	"market:de", "market:de-AT", "market:日本", "channel:app", "market:nowhere",
	"market:de,market:de-AT", "market:de,market:nowhere", "market:de,channel:app", "market:日本,channel:web",
	"market:de,market:日本,channel:app", "market:de,market:de-AT,channel:app,channel:web",
}

// ForeignCurrencies are those that need a rate for the traffic of WithMarkets.
var ForeignCurrencies = []string{"EUR", "JPY"}

// WithMarkets adds segments, carts, shares and ForeignCurrencies to the traffic, and returns g.
func (g *Generator) WithMarkets() *Generator {
	g.markets = true
	return g
}

// Rate returns a rate as decimal text.
func (g *Generator) Rate() string {
	return pick(g, "0.85", "0.5", "1", "0.005123456789", "0.000000000001", "1.333333333333", "190")
}

// localize gives a new event its segment, and what else WithMarkets adds.
func (g *Generator) localize(e Event) Event {
	market, channel := pick(g, "de", "de", "de-AT", "日本"), pick(g, "app", "web")
	e.Segment = pick(g, nil, Segment{"market": market}, Segment{"channel": channel}, Segment{"market": market, "channel": channel})
	switch e.Type {
	case Viewed:
		e.Type = pick(g, Viewed, Viewed, Carted, Shared)
		// An id repeats only within its signal.
		if len(g.past) > 0 && g.oneIn(3) {
			if earlier := pick(g, g.past...); earlier.CountsAsView() {
				earlier.Type = e.Type
				return earlier
			}
		}
	case Updated:
		if len(e.Segment) > 1 {
			delete(e.Segment, "channel")
		}
		if e.Segment != nil {
			maps.Copy(e.Fields, g.marketFields())
		}
		return e
	case Cancelled, Expired, Refunded:
		// Ties with the order's own events test which segment stands.
		if at := slices.IndexFunc(g.orders, func(order Event) bool { return order.Order == e.Order }); g.oneIn(3) {
			e.At = g.orders[at].At
		}
	}
	currencies := append([]string{"", "", Currency}, ForeignCurrencies...)
	if e.Currency = pick(g, currencies...); e.Type == OrderUpdated || e.Type == LineUpdated || e.kind() == Cancelled {
		e.Currency = currencies[int(e.Order[len(e.Order)-1])%len(currencies)] // the same for all of an order's
	}
	return e
}

func (g *Generator) marketFields() map[string]any {
	return pick(g,
		map[string]any{"productName": pick[any](g, "Laufschuh", "Hut", nil), "url": pick[any](g, "https://shop.example/de/1", nil)},
		map[string]any{"price": pick[any](g, "24.5", "3000", nil), "currency": pick[any](g, "EUR", "CHF", nil)},
		map[string]any{"currency": "JPY", "imageUrl": "https://shop.example/jp/1.png"},
		map[string]any{"hidden": pick[any](g, true, false, nil)},
		map[string]any{"inStock": pick[any](g, true, false, false, nil)})
}
