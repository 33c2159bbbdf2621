package demo

import (
	"math"
	"math/rand/v2"
	"strconv"
	"time"
)

// product is an entry of the catalog, in the shape of a PRODUCT_UPDATED payload.
type product struct {
	ID         string    `json:"productId"`
	Name       string    `json:"productName"`
	Brand      string    `json:"brandName"`
	Categories []string  `json:"categories"`
	Price      float64   `json:"price"`
	ImageURL   string    `json:"imageUrl"`
	URL        string    `json:"url"`
	ParentID   string    `json:"parentId,omitempty"`
	Hidden     bool      `json:"hidden"`
	InStock    bool      `json:"inStock"`
	LaunchedAt time.Time `json:"launchedAt"`

	model, noun string
	place       int // in popularity, from 0
	tastes      [len(markets)]float64
	shape       string
	hue         int
	variants    []string
	demand      demand
}

var kinds = []struct {
	noun, category, shape string
	price                 float64
	sized                 bool
}{
	{"Trail Runner", "Shoes > Trail", "shoe", 130, true},
	{"Road Runner", "Shoes > Road", "shoe", 120, false},
	{"Hiking Boot", "Shoes > Boots", "boot", 180, false},
	{"Rain Shell", "Clothing > Jackets", "jacket", 190, true},
	{"Down Jacket", "Clothing > Jackets", "jacket", 240, false},
	{"Merino Tee", "Clothing > Shirts", "shirt", 55, false},
	{"Beanie", "Clothing > Hats", "hat", 28, false},
	{"Daypack", "Bags > Backpacks", "pack", 85, false},
	{"Trekking Pack", "Bags > Backpacks", "pack", 210, false},
	{"Duffel", "Bags > Travel", "duffel", 110, false},
	{"Tent", "Camping > Tents", "tent", 340, false},
	{"Lantern", "Camping > Lights", "lantern", 45, false},
	{"Flask", "Kitchen > Bottles", "bottle", 34, false},
	{"Water Bottle", "Kitchen > Bottles", "bottle", 22, false},
	{"Enamel Mug", "Kitchen > Mugs", "mug", 18, false},
}

var (
	models = []string{
		"Alder", "Aspen", "Aurora", "Basalt", "Birch", "Bramble", "Cairn", "Canyon", "Cedar", "Cirrus", "Clover",
		"Drift", "Dune", "Ember", "Fern", "Fjord", "Glacier", "Harbor", "Heather", "Juniper", "Kestrel", "Lark",
		"Meadow", "Mesa", "Moss", "Otter", "Pebble", "Ridge", "Rowan", "Sage", "Solstice", "Tarn", "Willow", "Wren",
	}
	brands = []string{"Fernhollow", "Larkmoor", "Northtarn", "Oakwhistle", "Pinewren", "Quillstone", "Saltbramble", "Thistledale"}
	sizes  = []string{"S", "M", "L"}
)

const productsPerKind = 10

// launch returns when a product came out, for a demo that starts at now. One in ten is always new,
// so that new-arrivals is never empty; what it sold before then stands for pre-orders.
func (p product) launch(now time.Time) time.Time {
	if p.place%10 != 9 {
		return catalogTime
	}
	return now.Truncate(day).AddDate(0, 0, -1-p.place/10)
}

// shop is the same on every run: its products, and the variants of some of them.
type shop struct {
	products, variants []product
}

func newShop() shop {
	random := rand.New(rand.NewPCG(1, 1))
	tastes := rand.New(rand.NewPCG(1, 2))
	popularity := random.Perm(len(kinds) * productsPerKind)
	var s shop
	for _, kind := range kinds {
		for i, model := range random.Perm(len(models))[:productsPerKind] {
			place := popularity[len(s.products)]
			p := product{
				ID:         strconv.Itoa(101 + len(s.products)),
				Name:       models[model] + " " + kind.noun,
				Brand:      brands[random.IntN(len(brands))],
				Categories: []string{kind.category},
				Price:      math.Round(kind.price*(0.7+0.6*random.Float64())) - 0.05,
				// Both would rank high, so that their absence from the boards can be seen.
				Hidden:  place == 4,
				InStock: place != 7,
				model:   models[model],
				noun:    kind.noun,
				place:   place,
				tastes:  newTastes(tastes),
				shape:   kind.shape,
				hue:     random.IntN(360),
				demand:  newDemand(place, random),
			}
			p.URL = "/products/" + p.ID
			if random.IntN(8) == 0 {
				p.Categories = append(p.Categories, "Sale")
			}
			if kind.sized && i < 2 {
				for _, size := range sizes {
					variant := p
					variant.ID, variant.Name, variant.ParentID = p.ID+"-"+size, p.Name+", size "+size, p.ID
					s.variants = append(s.variants, variant)
					p.variants = append(p.variants, variant.ID)
				}
			}
			s.products = append(s.products, p)
		}
	}
	return s
}
