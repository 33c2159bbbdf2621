// Package seed makes the benchmarks' data. The same settings always give the same products and counts.
package seed

import (
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

const (
	zipfExponent = 1.1
	day          = 24 * time.Hour
)

// Traffic describes shoppers' events. By default they are views without ids, of this moment, with Zipf(1.1) popularity.
type Traffic struct {
	Products int
	// Mix makes them 85% views, 10% likes and unlikes, and 5% orders, each with a random UUID. One in 200 is sent twice.
	Mix bool
	// Visitors gives each view of the Mix a visitor, and each event a market and a channel.
	Visitors bool
	// Behind is how many events have already happened: 1,000 a second up to now, or faster if today is too short for that.
	Behind int
	// Within is the period that those must fit into, such as the present hour. The default is today.
	Within time.Duration
	// PastDays spreads views at random over that many days, which end before yesterday and so carry nothing over.
	PastDays int
}

// Source makes events, and keeps the scores that they must lead to.
type Source struct {
	Traffic
	// Now is when the source was made.
	Now time.Time
	// Today is the scores from today's events so far.
	Today board.Tally

	random *rand.Rand
	zipf   *rand.Zipf
	made   int
	clock  time.Time
	step   time.Duration
	mix    mix

	priceIsNext bool
}

// Source starts the traffic from its first event.
func (t Traffic) Source() *Source {
	random, now := newRandom(1), time.Now().UTC().Truncate(time.Millisecond)
	step := min(time.Millisecond, now.Sub(now.Truncate(cmp.Or(t.Within, day)))/time.Duration(t.Behind+1)).Truncate(time.Microsecond)
	return &Source{
		Traffic: t, Now: now, Today: board.Tally{}, clock: now.Add(-step * time.Duration(t.Behind)), step: step,
		random: random, zipf: rand.NewZipf(random, zipfExponent, 1, uint64(t.Products-1)), mix: newMix(),
	}
}

func newRandom(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(2026, stream)) }

// scatter turns a place in popularity, from 0, into a product number, from 1, so that popular products are not neighbours.
func scatter(place, products int) int {
	const prime = 2_654_435_761
	return place*prime%products + 1
}

// Favourite is the id of the most popular product.
func (s *Source) Favourite() string { return strconv.Itoa(scatter(0, s.Products)) }

// pick returns the number of a product, by popularity.
func (s *Source) pick() int { return scatter(int(s.zipf.Uint64()), s.Products) }

// tick returns the time of the next event. No two have the same, so it is plain which like or unlike is the latest.
func (s *Source) tick() time.Time {
	next := s.clock.Add(s.step)
	if s.made++; s.made > s.Behind {
		next = time.Now().UTC().Truncate(time.Millisecond)
	}
	s.clock = s.clock.Add(max(time.Microsecond, next.Sub(s.clock)))
	return s.clock
}

// Events makes the next count events.
func (s *Source) Events(count int) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		for range count {
			if !yield(s.next()) {
				return
			}
		}
	}
}

func (s *Source) next() event.Event {
	if s.Mix {
		return s.nextOfMix()
	}
	e := event.Event{Type: event.Viewed, ProductID: strconv.Itoa(s.pick())}
	if s.PastDays > 0 {
		before := time.Duration(1+s.random.Int64N(int64(s.PastDays)*86_400)) * time.Second
		e.At = s.Now.Truncate(day).Add(-day - before)
		return e
	}
	e.At = s.tick()
	s.Today[e.ProductID] += board.Default.View
	return e
}

// WithPrices is Events with every second event a new price for a random product.
func (s *Source) WithPrices(count int) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		for range count {
			var e event.Event
			if s.priceIsNext = !s.priceIsNext; s.priceIsNext {
				e = s.next()
			} else {
				e = update(1+s.random.IntN(s.Products), event.Price, fmt.Sprint(1+s.random.IntN(300), ".49"))
			}
			if !yield(e) {
				return
			}
		}
	}
}

// turnIntoOrder makes a view into an order of one of its product.
func (s *Source) turnIntoOrder(e *event.Event) {
	item, _ := lineOf(e.ProductID, s.random)
	e.Type, e.OrderID, e.ProductID, e.Items = event.Ordered, "past-"+strconv.Itoa(s.made), "", []event.Item{item}
}

func lineOf(id string, random *rand.Rand) (event.Item, board.Counts) {
	item := event.Item{ProductID: id, Quantity: 1, Amount: ranking.Decimal(1+random.IntN(500)) * ranking.One}
	return item, countsOf(item)
}

func countsOf(ordered event.Item) board.Counts {
	return board.Counts{Orders: 1, Logs: ranking.AmountLog(ranking.Wide(int64(ordered.Amount)))}
}

// EndMarkers makes count views of today's leading product. With one at the end of each
// partition, the leader has its full score only once every partition has been booked.
func (s *Source) EndMarkers(count int) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		var leader string
		for id, points := range s.Today {
			if points > s.Today[leader] || points == s.Today[leader] && ranking.CompareIDs(id, leader) < 0 {
				leader = id
			}
		}
		leader = cmp.Or(leader, s.Favourite())
		for range count {
			s.Today[leader] += board.Default.View
			if !yield(event.Event{Type: event.Viewed, ID: randomUUID(s.random), ProductID: leader, At: s.tick()}) {
				return
			}
		}
	}
}

// TodayQuery names the board of Today in a URL.
func (s *Source) TodayQuery() string { return fmt.Sprint("date=", ranking.Date(s.Now)) }
