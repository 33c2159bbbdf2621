package demo

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// market is a country that the shop sells in.
type market struct {
	name string
	// title and locale are those of its pages in the storefront.
	title, locale string
	// share is its part of all visits, and appShare the part of its own that come through the app.
	share, appShare float64
	// inPounds markets pay in pounds, and the others in the shop's currency.
	inPounds bool
	// nouns are the kinds of product whose names it translates.
	nouns map[string]string
}

var markets = [...]market{
	{name: "de", title: "Deutschland", locale: "de-DE", share: 0.45, appShare: 0.3, nouns: map[string]string{"Hiking Boot": "Wanderstiefel", "Tent": "Zelt", "Daypack": "Tagesrucksack"}},
	{name: "fr", title: "France", locale: "fr-FR", share: 0.25, appShare: 0.4, nouns: map[string]string{"Beanie": "Bonnet", "Tent": "Tente", "Water Bottle": "Gourde"}},
	{name: "uk", title: "United Kingdom", locale: "en-GB", share: 0.3, appShare: 0.55, inPounds: true},
}

const (
	pounds = "GBP"
	// poundRate is what a pound is worth in the shop's currency.
	poundRate = 1.17
)

// segment says where an event happened.
type segment struct {
	Market  string `json:"market,omitempty"`
	Channel string `json:"channel,omitempty"`
}

// newTastes returns how much more or less than others each market wants a product.
func newTastes(random *rand.Rand) (tastes [len(markets)]float64) {
	for m := range tastes {
		tastes[m] = math.Exp(2*random.Float64() - 1)
	}
	return tastes
}

// currency is empty for the shop's own.
func (m market) currency() string {
	if m.inPounds {
		return pounds
	}
	return ""
}

func (m market) price(p *product) float64 {
	if m.inPounds {
		return math.Round(p.Price / poundRate)
	}
	return p.Price
}

// translate returns the market's own name for a product, or "" if it has none.
func (m market) translate(p product) string {
	if noun, translated := m.nouns[p.noun]; translated {
		return p.model + " " + noun
	}
	return ""
}

// marketEntry is one market's own fields of a product, in the shape of a PRODUCT_UPDATED payload.
type marketEntry struct {
	ID      string  `json:"productId"`
	Name    string  `json:"productName,omitempty"`
	Price   float64 `json:"price,omitempty"`
	URL     string  `json:"url,omitempty"`
	InStock *bool   `json:"inStock,omitempty"`
}

// marketCatalog returns the updates by which markets differ from the whole shop.
func (s shop) marketCatalog() (messages []message) {
	for number, m := range markets {
		for _, p := range s.products {
			entry := marketEntry{ID: p.ID, Name: m.translate(p), URL: m.path(p.URL)}
			if m.inPounds {
				entry.Price = m.price(&p)
			}
			// Each market has sold out another of the best sellers.
			if p.place == 1+number {
				entry.InStock = new(false)
			}
			messages = append(messages, message{
				Type: "PRODUCT_UPDATED", OccurredAt: catalogTime, Segment: segment{Market: m.name}, Currency: m.currency(), Payload: entry,
			})
		}
	}
	return messages
}

// setRate sets the shop's currency, and gives the pound a rate unless it has one, which may be the user's.
func (d *Demo) setRate(ctx context.Context, db *pgxpool.Pool) error {
	l, err := ledger.Open(ctx, db, ledger.Shop{Currency: d.currency})
	if err != nil || d.currency == pounds {
		return err
	}
	shop, err := l.Definitions(ctx)
	if err != nil || slices.Contains(shop.Rated, pounds) {
		return err
	}
	rate := ledger.Rate{Currency: pounds, From: ranking.Date(catalogTime), Rate: ranking.Rate(poundRate * float64(ranking.Parity))}
	_, err = l.SetRates(ctx, []ledger.Rate{rate}, "the demo")
	return err
}
