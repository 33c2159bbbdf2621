package oracle

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"time"
)

// Weights turn counts into points. Each is decimal text; that of a signal which the shop lacks is empty.
type Weights struct{ View, Like, Order, Amount, CarryOver, Cart, Share string }

// DefaultWeights are those of a new shop.
var DefaultWeights = Weights{"0.1", "0.2", "0.7", "0.01", "0.1", "0", ""}

// String spells w as `shelfrank weights set` reads it.
func (w Weights) String() string {
	text := "view=" + w.View + ",like=" + w.Like + ",order=" + w.Order + ",amount=" + w.Amount + ",carryOver=" + w.CarryOver + ",cart=" + w.Cart
	if w.Share != "" {
		text += ",share=" + w.Share
	}
	return text
}

func (w Weights) points(c Counts) *big.Rat {
	return sum(times(number(w.View), whole(c.Views)), times(number(w.Like), whole(c.Likes)),
		times(number(w.Order), whole(c.Orders)), times(number(w.Amount), c.Logs),
		times(number(w.Cart), whole(c.Further["cart"])), times(number(cmp.Or(w.Share, "0")), whole(c.Further["share"])))
}

// Query names a board.
type Query struct {
	Period     string    // HOURLY, DAILY, WEEKLY, MONTHLY, LAST_30_DAYS, CUSTOM or TRENDING
	Date       string    // as 2026-04-15; the last day of a CUSTOM span
	From       string    // the first day of a CUSTOM span
	At         time.Time // an instant in the hour of HOURLY, or the present for TRENDING
	By         string    // score (the default), orders, units or revenue
	Category   string
	Brand      string
	Segment    Filter
	Apart      bool // ranks each variant by itself
	IncludeAll bool // also lists hidden, blocked and out-of-stock products
	Depth      int  // 0 lists every product
}

// Entry is a product's place on a board.
type Entry struct {
	Product string
	Value   *big.Rat
	Counts  Counts // with those of its variants
}

// String gives the product and its value as users see it: "A 1.49".
func (e Entry) String() string { return e.Product + " " + Text(e.Value) }

// Window returns the time that the board covers.
func (s *Shop) Window(q Query) Window {
	switch q.Period {
	case "HOURLY":
		return s.Hour(q.At)
	case "TRENDING":
		end := s.Hour(q.At).Until
		return Window{end.Add(-24 * time.Hour), end}
	case "DAILY":
		return s.Days(q.Date, q.Date)
	case "WEEKLY":
		return s.Days(AddDays(q.Date, -6), q.Date)
	case "LAST_30_DAYS":
		return s.Days(AddDays(q.Date, -29), q.Date)
	case "MONTHLY":
		first := q.Date[:len("2026-04-")] + "01"
		return s.Days(first, parseDate(first).AddDate(0, 1, -1).Format(time.DateOnly))
	case "CUSTOM":
		return s.Days(q.From, q.Date)
	}
	panic("unknown period " + q.Period)
}

// Board returns the entries of a board, in rank order.
func (s *Shop) Board(q Query) []Entry {
	if s = s.within(q.Segment); !q.Apart {
		s = s.ByParent()
	}
	window := s.Window(q)
	own, earlier := s.Counts(window), map[string]Counts{}
	switch q.Period {
	case "DAILY":
		earlier = s.Counts(s.Days(AddDays(q.Date, -1), AddDays(q.Date, -1)))
	case "TRENDING":
		earlier = s.Counts(Window{window.From.Add(-24 * time.Hour), window.From})
	}
	for id := range earlier {
		own[id] = own[id].plus(Counts{})
	}

	var entries []Entry
	variants := s.variants()
	for id, counts := range own {
		value := s.value(q, counts, earlier[id])
		if value.Sign() > 0 && s.shows(q, id, variants[id]) && s.inGroups(q, id) {
			entries = append(entries, Entry{id, value, counts})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(b.Value.Cmp(a.Value), cmp.Compare(len(a.Product), len(b.Product)), strings.Compare(a.Product, b.Product))
	})
	if q.Depth > 0 && len(entries) > q.Depth {
		return entries[:q.Depth]
	}
	return entries
}

// shows leaves out a variant that is ranked apart if its Owner is hidden or blocked.
func (s *Shop) shows(q Query, id string, variants []string) bool {
	return q.IncludeAll || s.listed(q.Segment, id, variants) && (!q.Apart || s.onShow(q.Segment, s.Owner(id)))
}

// inGroups takes a variant's category or brand from its Owner, if it has none and is ranked apart.
func (s *Shop) inGroups(q Query, id string) bool {
	if q.Category == "" && q.Brand == "" {
		return true
	}
	own, inherited := s.Grouped(id), Product{}
	if q.Apart {
		inherited = s.Grouped(s.Owner(id))
	}
	return (q.Category == "" || own.In(q.Category) || len(own.Categories()) == 0 && inherited.In(q.Category)) &&
		(q.Brand == "" || cmp.Or(own.Text("brandName"), inherited.Text("brandName")) == q.Brand)
}

func (s *Shop) value(q Query, own, earlier Counts) *big.Rat {
	now, then := s.Weights.points(own), s.Weights.points(earlier)
	switch {
	case q.By == "orders":
		return whole(own.Orders)
	case q.By == "units":
		return whole(own.Units)
	case q.By == "revenue":
		return sum(own.Revenue)
	case q.Period != "TRENDING":
		return round(sum(now, times(number(s.Weights.CarryOver), then)), 8)
	case now.Cmp(whole(1)) < 0:
		return whole(0)
	}
	return round(new(big.Rat).Quo(minus(now, then), sum(then, whole(10))), 8)
}
