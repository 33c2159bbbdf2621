package oracle

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Recipe is what a list is made from.
type Recipe struct {
	Weights        Weights // zero for the shop's; those that are empty are 0
	HalfLife       float64 // 0 for auto
	MinOrders      int64
	LaunchedWithin int
	Private        bool
}

// BuiltInLists returns the lists of a new shop, by name.
func BuiltInLists() map[string]Recipe {
	return map[string]Recipe{
		"best-sellers": {Weights: Weights{Order: "1"}, MinOrders: 2},
		"popular":      {},
		"most-wished":  {Weights: Weights{Like: "1"}},
		"new-arrivals": {LaunchedWithin: 30},
	}
}

// AutoHalfLives are those that auto chooses from.
var AutoHalfLives = []float64{3, 7, 14, 30, 90}

// ListQuery names a list. Of its Query, only Date, Category, Brand, Segment, Apart and IncludeAll count.
type ListQuery struct {
	Query
	Name    string
	Fill    bool
	AtStart bool // leaves out the counts of Date
}

// List is a list to its full depth.
type List struct {
	HalfLife float64
	Items    []ListItem
}

// ListItem is a product's place on a list.
type ListItem struct {
	Product string
	Value   float64 // on the list that it comes from
	Filler  int     // which list filled it in, from 1, or 0 if it earned its place
}

// List returns the list that q names.
func (s *Shop) List(q ListQuery) List {
	own := s.Lists[q.Name]
	list := s.rank(q, own, q.Segment)
	if !q.Fill {
		return list
	}
	popular := s.Lists["popular"]
	popular.LaunchedWithin = own.LaunchedWithin
	fillers := []List{s.rank(q, own, "")}
	if own.Private || !popular.Private {
		fillers = append(fillers, s.rank(q, popular, q.Segment), s.rank(q, popular, ""))
	}
	for i, filler := range fillers {
		for _, item := range filler.Items {
			if item.Filler = i + 1; list.index(item.Product) < 0 {
				list.Items = append(list.Items, item)
			}
		}
	}
	return list
}

// rank ranks by the counts of one segment what the query's own has on show.
func (s *Shop) rank(q ListQuery, recipe Recipe, counted Filter) List {
	everywhere, here := s, s.within(counted)
	if !q.Apart {
		everywhere, here = everywhere.ByParent(), here.ByParent()
	}
	weights := cmp.Or(recipe.Weights, s.Weights).floats()
	years := here.years(q.Date, weights)
	launches := everywhere.launches(q.Apart)
	maps.DeleteFunc(years, func(id string, _ *year) bool {
		isNew := AddDays(q.Date, -recipe.LaunchedWithin) < launches[id] && launches[id] <= q.Date
		return recipe.LaunchedWithin > 0 && !isNew || !s.inGroups(q.Query, id)
	})

	list := List{HalfLife: cmp.Or(recipe.HalfLife, autoHalfLife(years, recipe.MinOrders, slices.Max(slices.Collect(maps.Values(weights)))))}
	youngest, variants := 0, s.variants()
	if q.AtStart {
		youngest = 1
	}
	for id, y := range years {
		if value := y.value(youngest, list.HalfLife, recipe.MinOrders); value > 0 && s.shows(q.Query, id, variants[id]) {
			list.Items = append(list.Items, ListItem{Product: id, Value: value})
		}
	}
	slices.SortFunc(list.Items, func(a, b ListItem) int {
		return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(len(a.Product), len(b.Product)), strings.Compare(a.Product, b.Product))
	})
	return list
}

// floats returns the weights by name. A list has no carry-over.
func (w Weights) floats() map[string]float64 {
	floats := map[string]float64{}
	for name, text := range map[string]string{"view": w.View, "like": w.Like, "order": w.Order, "amount": w.Amount, "cart": w.Cart, "share": w.Share} {
		floats[name], _ = strconv.ParseFloat(text, 64) // 0 if it is empty
	}
	return floats
}

// year is one product's days, by their age.
type year [365]struct {
	points float64
	orders int64
}

func (s *Shop) years(date string, weights map[string]float64) map[string]*year {
	years, last := map[string]*year{}, parseDate(date)
	for _, f := range s.facts {
		age := int(last.Sub(parseDate(s.Date(f.at))).Hours() / 24)
		if age < 0 || age >= len(year{}) {
			continue
		}
		if years[f.product] == nil {
			years[f.product] = new(year)
		}
		day := &years[f.product][age]
		for signal, count := range f.counts.Signals() {
			day.points += weights[signal] * float64(count)
		}
		logs, _ := sum(f.counts.Logs).Float64()
		day.points += weights["amount"] * logs
		day.orders += f.counts.Orders
	}
	return years
}

// value sums the days from an age on. It is 0 if they have too few orders.
func (y *year) value(youngest int, halfLife float64, minOrders int64) (value float64) {
	for age := youngest; age < len(y); age++ {
		if minOrders -= y[age].orders; y[age].points != 0 {
			value += y[age].points * math.Exp2(-float64(age)/halfLife)
		}
	}
	if minOrders > 0 {
		return 0
	}
	return value
}

func autoHalfLife(years map[string]*year, minOrders int64, largestWeight float64) float64 {
	const rounding = 1e-12 // a product that is worth exactly enough counts
	for _, halfLife := range AutoHalfLives {
		enough := 0
		for _, y := range years {
			if value := y.value(1, halfLife, minOrders); value > 0 && value >= 10*largestWeight*(1-rounding) {
				enough++
			}
		}
		if enough >= 10 {
			return halfLife
		}
	}
	return 90
}

// launches returns each product's launchedAt, which must be a date, or else its first day with a count.
// A variant without a launchedAt has its Owner's, and an Owner that is ranked with its variants has their earliest.
func (s *Shop) launches(apart bool) map[string]string {
	launches := map[string]string{}
	for _, f := range s.facts {
		if len(f.counts.Signals()) > 0 {
			date := s.Date(f.at)
			launches[f.product] = min(date, cmp.Or(launches[f.product], date))
		}
	}
	ofVariants := map[string]string{}
	for id, fields := range s.Catalog {
		if date, owner := fields.Text("launchedAt"), s.Owner(id); date != "" && !apart {
			ofVariants[owner] = min(date, cmp.Or(ofVariants[owner], date))
		}
	}
	for id, fields := range s.Catalog {
		launches[id] = cmp.Or(fields.Text("launchedAt"), s.Catalog[s.Owner(id)].Text("launchedAt"), ofVariants[id], launches[id])
	}
	return launches
}
