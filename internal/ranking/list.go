package ranking

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// ListDays is how many days count for a list: its own, and those before it.
const ListDays = 365

// List is the recipe of something that a shop puts on a page. It is never changed in place.
type List struct {
	Name string `json:"name"`
	// Weights are those that are not 0. If there are none, the list has the shop's.
	Weights  Weights  `json:"weights"`
	HalfLife HalfLife `json:"halfLife"`
	// A product needs this many orders in the list's days, and a launch within this many days. 0 asks for neither.
	MinOrders      int `json:"minOrders"`
	LaunchedWithin int `json:"launchedWithin"`
	// Borrow mixes the whole shop's values into a segment's. They are scaled so that the shop's tenth product
	// is worth Borrow times the list's largest weight.
	Borrow       int  `json:"borrow"`
	CacheSeconds int  `json:"cacheSeconds"`
	Private      bool `json:"private"`
}

// Popular names the list from which the others are filled when they run short.
const Popular = "popular"

const defaultCacheSeconds = 60

// BuiltInLists are those of every shop, until it changes them.
var BuiltInLists = Lists{
	{Name: "best-sellers", Weights: Weights{"order": One}, MinOrders: 2, CacheSeconds: defaultCacheSeconds},
	{Name: Popular, CacheSeconds: defaultCacheSeconds},
	{Name: "most-wished", Weights: Weights{"like": One}, CacheSeconds: defaultCacheSeconds},
	{Name: "new-arrivals", LaunchedWithin: 30, CacheSeconds: defaultCacheSeconds},
}

// MaxBorrow is where an order in a quiet shop counts in every segment as much as one of its own.
const MaxBorrow = AutoWeights

// MaxLists is how many lists a shop can have, with the built-in ones.
const MaxLists = 32

// Lists are those of one shop, the built-in ones first.
type Lists []List

// Named returns the list with a name. If there is none, it returns what a new one starts out as.
func (lists Lists) Named(name string) (_ List, found bool) {
	if at := slices.IndexFunc(lists, func(l List) bool { return l.Name == name }); at >= 0 {
		return lists[at], true
	}
	return List{Name: name, CacheSeconds: defaultCacheSeconds}, false
}

// With returns the lists with l among them.
func (lists Lists) With(l List) Lists {
	lists = slices.Clone(lists)
	if at := slices.IndexFunc(lists, func(other List) bool { return other.Name == l.Name }); at >= 0 {
		lists[at] = l
		return lists
	}
	return append(lists, l)
}

// WeightsIn returns every weight of the list in a shop. A list has no carry-over.
func (l List) WeightsIn(shop Weights) Weights {
	w := maps.Clone(shop)
	for name := range w {
		if name == CarryOverWeight || len(l.Weights) > 0 {
			w[name] = l.Weights[name]
		}
	}
	return w
}

// ListChange is a change to a list as a user gives it. What is empty stays as it is.
type ListChange struct {
	Weights        string // "shop", or all those that count, as in "order=1,cart=0.3"
	HalfLife       string // "auto", or days
	MinOrders      *int
	LaunchedWithin *int
	Borrow         *int
	Cache          *time.Duration
	Private        *bool
}

var listName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// Changed returns l with a change, or says what is wrong with that.
func (l List) Changed(c ListChange, shop Weights) (_ List, err error) {
	if !listName.MatchString(l.Name) {
		return l, fmt.Errorf("a list's name is up to 64 lower-case letters, digits, dashes and underscores; %.80q is not", l.Name)
	}
	if c.Weights != "" {
		if l.Weights, err = listWeights(c.Weights, shop); err != nil {
			return l, err
		}
	}
	if c.HalfLife != "" {
		if l.HalfLife, err = ParseHalfLife(c.HalfLife); err != nil {
			return l, err
		}
	}
	// cmp.Or takes the change's value if it has one, and else the present one.
	cache := *cmp.Or(c.Cache, new(time.Duration(l.CacheSeconds)*time.Second))
	l.MinOrders, l.LaunchedWithin = *cmp.Or(c.MinOrders, &l.MinOrders), *cmp.Or(c.LaunchedWithin, &l.LaunchedWithin)
	l.CacheSeconds, l.Private = int(cache/time.Second), *cmp.Or(c.Private, &l.Private)
	l.Borrow = *cmp.Or(c.Borrow, &l.Borrow)
	switch {
	case l.Borrow < 0 || l.Borrow > MaxBorrow:
		return l, fmt.Errorf("borrow must be from 0 to %d", MaxBorrow)
	case l.MinOrders < 0 || l.MinOrders > 1_000_000:
		return l, errors.New("the least number of orders must be from 0 to 1000000")
	case l.LaunchedWithin < 0 || l.LaunchedWithin > 3650:
		return l, errors.New("the days since a launch must be from 1 to 3650, or 0 for any")
	case cache < 0 || cache > 24*time.Hour || cache%time.Second != 0:
		return l, errors.New("the cache time must be whole seconds, from 0s to 24h")
	}
	return l, nil
}

func listWeights(text string, shop Weights) (Weights, error) {
	if strings.EqualFold(text, "shop") {
		return nil, nil
	}
	none := Weights{}
	for name := range shop {
		none[name] = 0
	}
	delete(none, CarryOverWeight)
	w, err := none.With(text)
	maps.DeleteFunc(w, func(_ string, weight Decimal) bool { return weight == 0 })
	if err == nil && len(w) == 0 {
		err = errors.New("a list needs a weight above 0")
	}
	return w, err
}
