package oracle

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"
)

// Counts is what one product gathered. Nil fractions are 0.
type Counts struct {
	Views, Likes, Orders, Units int64
	Revenue                     *big.Rat
	Logs                        *big.Rat         // the sum over the orders of log10(amount + 1)
	Further                     map[string]int64 // the other signals, by name
}

func (c Counts) plus(d Counts) Counts {
	further := map[string]int64{}
	maps.Copy(further, c.Further)
	for name, count := range d.Further {
		further[name] += count
	}
	return Counts{c.Views + d.Views, c.Likes + d.Likes, c.Orders + d.Orders, c.Units + d.Units, sum(c.Revenue, d.Revenue), sum(c.Logs, d.Logs), further}
}

// Signals returns the count of each signal that has any, by its name.
func (c Counts) Signals() map[string]int64 {
	signals := map[string]int64{"view": c.Views, "like": c.Likes, "order": c.Orders}
	maps.Copy(signals, c.Further)
	maps.DeleteFunc(signals, func(_ string, count int64) bool { return count == 0 })
	return signals
}

// String leaves out Logs and Further, as the analysts' views of metrics do.
func (c Counts) String() string {
	return fmt.Sprintf("views=%d likes=%d orders=%d units=%d revenue=%s", c.Views, c.Likes, c.Orders, c.Units, Text(c.Revenue))
}

// fact is something that counts, at the time at which it counts.
type fact struct {
	at      time.Time
	product string
	counts  Counts
	segment Segment
	order   string
}

// Shop is the outcome of a set of events. Its exported fields may be changed at any time.
type Shop struct {
	Weights Weights
	Blocked map[string]bool
	Catalog map[string]Product
	Lists   map[string]Recipe
	// Removed are the labels, such as market:de, that `segments remove` took away after their last event.
	Removed map[string]bool

	zone            *time.Location
	facts           []fact
	rates           Rates
	segmentCatalogs map[string]map[string]Product // by label
}

// New counts events, which stand in their order of arrival. To undo an import, leave its events out.
func New(zone *time.Location, events []Event) *Shop { return NewWithRates(zone, events, nil) }

// NewWithRates is New for events in other currencies. Only the rates as they stand matter, not when they were set.
func NewWithRates(zone *time.Location, events []Event, rates Rates) *Shop {
	shop := &Shop{Weights: DefaultWeights, Blocked: map[string]bool{}, Lists: BuiltInLists(), zone: zone, rates: rates}
	shop.Catalog, shop.segmentCatalogs = catalogs(events)
	shop.facts = slices.Concat(shop.views(events), likes(events), shop.orders(events))
	return shop
}

// views also counts carts and shares. Within a clock hour, an id counts once, and so does a visitor for a product and a segment.
func (s *Shop) views(events []Event) []fact {
	var facts []fact
	seen := map[string]bool{}
	for _, e := range events {
		if !e.CountsAsView() {
			continue
		}
		within, visitor := fmt.Sprint(e.Type, s.Hour(e.At).From.Unix()), cmp.Or(e.Visitor, e.User)
		id, visit := within+" id "+e.ID, fmt.Sprintf("%s %q %q %q", within, visitor, e.Product, e.Segment.Labels())
		isRepeat := seen[id] || seen[visit]
		if seen[id], seen[visit] = e.ID != "", visitor != ""; isRepeat {
			continue
		}
		counts := Counts{Views: 1}
		if e.Type != Viewed {
			counts = Counts{Further: map[string]int64{furtherSignals[e.Type]: 1}}
		}
		facts = append(facts, fact{at: e.At, product: e.Product, counts: counts, segment: e.Segment})
	}
	return facts
}

func likes(events []Event) []fact {
	latest := map[[2]string]Event{}
	for _, e := range events {
		if e.Type != Liked && e.Type != Unliked {
			continue
		}
		key := [2]string{e.Product, e.User}
		if old := latest[key]; e.At.After(old.At) || e.At.Equal(old.At) && (e.Type == Unliked || old.Type == Liked && e.Segment.winsTie(old.Segment)) {
			latest[key] = e
		}
	}
	var facts []fact
	for _, e := range latest {
		if e.Type == Liked {
			facts = append(facts, fact{at: e.At, product: e.Product, counts: Counts{Likes: 1}, segment: e.Segment})
		}
	}
	return facts
}

// Window is the time from From up to, but without, Until.
type Window struct{ From, Until time.Time }

// Days returns the window of the shop days from first to last, spelled as 2026-04-15.
func (s *Shop) Days(first, last string) Window {
	return Window{s.dayStart(first), s.dayStart(AddDays(last, 1))}
}

// dayStart searches, because some days have no midnight.
func (s *Shop) dayStart(date string) time.Time {
	at := parseDate(date).Add(-15 * time.Hour)
	for s.Date(at) < date {
		at = at.Add(15 * time.Minute)
	}
	return at
}

// Hour returns the window of the clock hour that holds at.
func (s *Shop) Hour(at time.Time) Window {
	from := at.Truncate(time.Minute).Add(-time.Duration(at.In(s.zone).Minute()) * time.Minute)
	return Window{from, from.Add(time.Hour)}
}

// Date returns the shop day of at.
func (s *Shop) Date(at time.Time) string { return at.In(s.zone).Format(time.DateOnly) }

// AddDays returns the date that many days after date.
func AddDays(date string, days int) string {
	return parseDate(date).AddDate(0, 0, days).Format(time.DateOnly)
}

func parseDate(date string) time.Time {
	at, err := time.Parse(time.DateOnly, date)
	if err != nil {
		panic(err)
	}
	return at
}

// Counts returns each product's own counts in w, without those of its variants. Products whose counts are all 0 are left out.
func (s *Shop) Counts(w Window) map[string]Counts {
	totals := map[string]Counts{}
	for _, f := range s.facts {
		if !f.at.Before(w.From) && f.at.Before(w.Until) {
			totals[f.product] = totals[f.product].plus(f.counts)
		}
	}
	for product, c := range totals {
		if c.String() == (Counts{}).String() && len(c.Further) == 0 {
			delete(totals, product)
		}
	}
	return totals
}

// Metrics returns the shop without its carts and shares, as the analysts' views of metrics have it.
func (s *Shop) Metrics() *Shop { return s.only(func(f fact) bool { return f.counts.Further == nil }) }

// Daily returns Counts for each date that has any.
func (s *Shop) Daily() map[string]map[string]Counts {
	dates := map[string]bool{}
	for _, f := range s.facts {
		dates[s.Date(f.at)] = true
	}
	days := map[string]map[string]Counts{}
	for date := range dates {
		if counts := s.Counts(s.Days(date, date)); len(counts) > 0 {
			days[date] = counts
		}
	}
	return days
}

// Text spells n with at most four decimals, rounded half away from zero.
func Text(n *big.Rat) string {
	return strings.TrimSuffix(strings.TrimRight(sum(n).FloatString(4), "0"), ".")
}

func number(text string) *big.Rat {
	n, ok := new(big.Rat).SetString(text)
	if !ok {
		panic("not a number: " + text)
	}
	return n
}

func whole(n int64) *big.Rat { return big.NewRat(n, 1) }

// round rounds half away from zero.
func round(n *big.Rat, decimals int) *big.Rat { return number(n.FloatString(decimals)) }

func sum(terms ...*big.Rat) *big.Rat {
	total := new(big.Rat)
	for _, term := range terms {
		if term != nil {
			total.Add(total, term)
		}
	}
	return total
}

func minus(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(sum(a), sum(b)) }

func times(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(sum(a), sum(b)) }
