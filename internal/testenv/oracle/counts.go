package oracle

import (
	"fmt"
	"math/big"
	"strings"
	"time"
)

// Counts is what one product gathered. Nil fractions are 0.
type Counts struct {
	Views, Likes, Orders, Units int64
	Revenue                     *big.Rat
	Logs                        *big.Rat // the sum over the orders of log10(amount + 1)
}

func (c Counts) plus(d Counts) Counts {
	return Counts{c.Views + d.Views, c.Likes + d.Likes, c.Orders + d.Orders, c.Units + d.Units, sum(c.Revenue, d.Revenue), sum(c.Logs, d.Logs)}
}

// String leaves out Logs, as the analysts' views do.
func (c Counts) String() string {
	return fmt.Sprintf("views=%d likes=%d orders=%d units=%d revenue=%s", c.Views, c.Likes, c.Orders, c.Units, Text(c.Revenue))
}

// fact is something that counts, at the time at which it counts.
type fact struct {
	at      time.Time
	product string
	counts  Counts
}

// Shop is the outcome of a set of events. Its exported fields may be changed at any time.
type Shop struct {
	Weights Weights
	Blocked map[string]bool
	Catalog map[string]Product

	zone  *time.Location
	facts []fact
}

// New counts events, which stand in their order of arrival. To undo an import, leave its events out.
func New(zone *time.Location, events []Event) *Shop {
	shop := &Shop{Weights: DefaultWeights, Blocked: map[string]bool{}, Catalog: catalog(events), zone: zone}
	shop.facts = append(append(views(events), likes(events)...), orders(events)...)
	return shop
}

func views(events []Event) []fact {
	var facts []fact
	seen := map[string]bool{}
	for _, e := range events {
		if e.Type == Viewed && (e.ID == "" || !seen[e.ID]) {
			seen[e.ID] = true
			facts = append(facts, fact{e.At, e.Product, Counts{Views: 1}})
		}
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
		if old := latest[key]; e.At.After(old.At) || e.At.Equal(old.At) && e.Type == Unliked {
			latest[key] = e
		}
	}
	var facts []fact
	for _, e := range latest {
		if e.Type == Liked {
			facts = append(facts, fact{e.At, e.Product, Counts{Likes: 1}})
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
		if c.String() == (Counts{}).String() {
			delete(totals, product)
		}
	}
	return totals
}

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
