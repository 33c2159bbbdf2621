package demo

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"
)

const (
	day = 24 * time.Hour

	// viewsPerHour is the shop's average; evenings and weekends are busier.
	viewsPerHour = 90
	shoppers     = 20000
)

// message is an event as a shop would send it.
type message struct {
	ID         string    `json:"eventId,omitempty"`
	Type       string    `json:"eventType"`
	OccurredAt time.Time `json:"occurredAt"`
	Segment    segment   `json:"segment,omitzero"`
	Currency   string    `json:"currency,omitempty"`
	Payload    any       `json:"payload"`
}

type interaction struct {
	ProductID string `json:"productId"`
	UserID    int    `json:"userId"`
}

type order struct {
	OrderID string `json:"orderId"`
	Items   []item `json:"items,omitempty"`
}

type item struct {
	ProductID string  `json:"productId"`
	Quantity  int     `json:"quantity"`
	UnitPrice float64 `json:"unitPrice,omitempty"`
}

// demand is a product's share of attention over time: a base that follows Zipf's law, a slow swell that
// moves the weekly and monthly boards, and a rare burst of a day or two that makes it trend.
type demand struct {
	base, swellDays, burstEveryDays, phase float64
}

func newDemand(place int, random *rand.Rand) demand {
	return demand{
		base:           1 / float64(place+4),
		swellDays:      20 + 70*random.Float64(),
		burstEveryDays: 40 + 80*random.Float64(),
		phase:          random.Float64(),
	}
}

func (d demand) at(t time.Time) float64 {
	days := float64(t.Unix()) / day.Seconds()
	swell := math.Exp(0.7 * math.Sin(2*math.Pi*(days/d.swellDays+d.phase)))
	daysSinceBurst := math.Mod(days+d.phase*d.burstEveryDays, d.burstEveryDays)
	return d.base*swell + 0.15*math.Exp(-daysSinceBurst)
}

// crowd makes up what shoppers do at about one time.
type crowd struct {
	products []product
	// cumulative[m][i] is the demand in markets[m] for products[0] to products[i].
	cumulative [len(markets)][]float64
	random     *rand.Rand
}

func (s shop) crowdAt(t time.Time, random *rand.Rand) crowd {
	c := crowd{products: s.products, random: random}
	var totals [len(markets)]float64
	for _, p := range s.products {
		demand := p.demand.at(t)
		for m, taste := range p.tastes {
			totals[m] += demand * taste
			c.cumulative[m] = append(c.cumulative[m], totals[m])
		}
	}
	return c
}

// pickMarket returns an index of markets.
func (c crowd) pickMarket() (m int) {
	for left := c.random.Float64(); m < len(markets)-1 && left >= markets[m].share; m++ {
		left -= markets[m].share
	}
	return m
}

func (c crowd) pick(m int) *product {
	cumulative := c.cumulative[m]
	i, _ := slices.BinarySearch(cumulative, c.random.Float64()*cumulative[len(cumulative)-1])
	return &c.products[i]
}

func (c crowd) chance(p float64) bool { return c.random.Float64() < p }

func (c crowd) id() string { return strconv.FormatUint(c.random.Uint64(), 36) }

// visit is what one shopper does, all at time t and in one market and channel.
func (c crowd) visit(t time.Time) []message {
	m := c.pickMarket()
	where := segment{Market: markets[m].name, Channel: "web"}
	if c.chance(markets[m].appShare) {
		where.Channel = "app"
	}
	messages := c.browse(m)
	for i := range messages {
		messages[i].OccurredAt, messages[i].Segment, messages[i].Currency = t, where, markets[m].currency()
	}
	return messages
}

// browse is one view in markets[m], and whatever comes of it.
func (c crowd) browse(m int) []message {
	viewed := c.pick(m)
	who := interaction{ProductID: viewed.ID, UserID: 1 + c.random.IntN(shoppers)}
	messages := []message{{ID: c.id(), Type: "PRODUCT_VIEWED", Payload: who}}
	if c.chance(0.08) {
		messages = append(messages, message{Type: "PRODUCT_LIKED", Payload: who})
	}
	if !c.chance(0.18) {
		return messages
	}
	messages = append(messages, message{ID: c.id(), Type: "PRODUCT_CARTED", Payload: who})
	if !c.chance(0.4) {
		return messages
	}

	placed := order{OrderID: c.id(), Items: []item{c.buy(viewed, markets[m])}}
	for c.chance(0.3) {
		placed.Items = append(placed.Items, c.buy(c.pick(m), markets[m]))
	}
	messages = append(messages, message{Type: "ORDER_CREATED", Payload: placed})
	switch {
	case c.chance(0.03):
		messages = append(messages, message{Type: "ORDER_CANCELLED", Payload: order{OrderID: placed.OrderID}})
	case c.chance(0.04):
		refund := order{OrderID: placed.OrderID, Items: []item{{ProductID: placed.Items[0].ProductID, Quantity: 1}}}
		messages = append(messages, message{ID: c.id(), Type: "ORDER_REFUNDED", Payload: refund})
	}
	return messages
}

func (c crowd) buy(p *product, m market) item {
	bought := item{ProductID: p.ID, Quantity: 1, UnitPrice: m.price(p)}
	if len(p.variants) > 0 {
		bought.ProductID = p.variants[c.random.IntN(len(p.variants))]
	}
	for p.Price < 60 && c.chance(0.35) {
		bought.Quantity++
	}
	return bought
}

// history returns what happened from one time up to another, with from's location as shop time. Each hour
// has its own seed, so the same moment always gives the same events, which the ledger then counts once.
func (s shop) history(from, until time.Time) []message {
	var messages []message
	for hour := from.Truncate(time.Hour); hour.Before(until); hour = hour.Add(time.Hour) {
		c := s.crowdAt(hour, rand.New(rand.NewPCG(uint64(hour.Unix()), 2)))
		for range views(hour) {
			t := hour.Add(time.Duration(c.random.IntN(3600)) * time.Second)
			if visit := c.visit(t); !t.Before(from) && t.Before(until) {
				messages = append(messages, visit...)
			}
		}
	}
	return messages
}

func views(hour time.Time) int {
	busy := 1 + 0.6*math.Cos(2*math.Pi*float64(hour.Hour()-18)/24)
	if weekday := hour.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
		busy *= 1.3
	}
	return int(viewsPerHour * busy)
}
