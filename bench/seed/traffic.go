// Package seed makes the benchmarks' data. The same settings always give the same products and counts.
package seed

import (
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

const (
	zipfExponent = 1.1
	day          = 24 * time.Hour
)

// Traffic describes shoppers' events. By default they are views without ids, of today, with Zipf(1.1) popularity.
type Traffic struct {
	Products int
	// Mix makes them 85% views, 10% likes and 5% orders of one product, all with random event ids.
	Mix     bool
	Uniform bool
	// LongIDs gives products ids of about 120 bytes that differ only at the end.
	LongIDs bool
	// PastDays spreads them at random over that many days, which end before yesterday and so carry nothing over.
	PastDays int
}

// Source makes events, and keeps the scores that they must lead to.
type Source struct {
	Traffic
	// Now is the time of today's events.
	Now time.Time
	// Today and Past are the scores from the events made so far.
	Today, Past board.Tally

	random *rand.Rand
	zipf   *rand.Zipf
	made   int
}

// Source starts the traffic from its first event.
func (t Traffic) Source() *Source {
	random := newRandom(1)
	return &Source{
		Traffic: t, Now: time.Now().UTC().Truncate(time.Microsecond), Today: board.Tally{}, Past: board.Tally{},
		random: random, zipf: rand.NewZipf(random, zipfExponent, 1, uint64(t.Products-1)),
	}
}

func newRandom(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(2026, stream)) }

// scatter turns a place in popularity, from 0, into a product number, from 1, so that popular products are not neighbours.
func scatter(place, products int) int {
	const prime = 2_654_435_761
	return place*prime%products + 1
}

// Favourite is the id of the most popular product.
func (s *Source) Favourite() string { return s.id(0) }

func (s *Source) id(place int) string {
	id := strconv.Itoa(scatter(place, s.Products))
	if s.LongIDs {
		return strings.Repeat("urn:shop:catalog:article:colour:size:", 3) + id
	}
	return id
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
	s.made++
	place := int(s.zipf.Uint64())
	if s.Uniform {
		place = s.random.IntN(s.Products)
	}
	id := s.id(place)
	e, counts, tally := event.Event{Type: event.Viewed, ProductID: id, At: s.Now}, board.Counts{Views: 1}, s.Today
	if s.PastDays > 0 {
		before := time.Duration(1+s.random.Int64N(int64(s.PastDays)*86_400)) * time.Second
		e.At, tally = s.Now.Truncate(day).Add(-day-before), s.Past
	}
	if s.Mix {
		e.ID = fmt.Sprintf("%016x%016x", s.random.Uint64(), s.random.Uint64())
		switch share := s.random.IntN(100); {
		case share < 10: // each by a new user, so that a baseline needs no rule for repeated likes
			e.Type, e.UserID, counts = event.Liked, strconv.Itoa(scatter(s.made, 1e9)), board.Counts{Likes: 1}
		case share < 15:
			e.Type, e.OrderID, e.ProductID = event.Ordered, strconv.Itoa(s.made), ""
			e.Items, counts = orderOf(id, s.random)
		}
	}
	tally[id] += board.Default.Points(counts)
	return e
}

func orderOf(id string, random *rand.Rand) ([]event.Item, board.Counts) {
	amount := ranking.Decimal(1+random.IntN(500)) * ranking.One
	item := event.Item{ProductID: id, Quantity: 1, Amount: amount}
	return []event.Item{item}, countsOf(item)
}

func countsOf(ordered event.Item) board.Counts {
	return board.Counts{Orders: 1, Logs: ranking.AmountLog(ranking.Wide(int64(ordered.Amount)))}
}

// Closing makes count views of today's leading product. With one at the end of each
// partition, the leader has its full score only once every partition has been booked.
func (s *Source) Closing(count int) iter.Seq[event.Event] {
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
			if !yield(event.Event{Type: event.Viewed, ProductID: leader, At: s.Now}) {
				return
			}
		}
	}
}

// TodayQuery names the board of Today in a URL.
func (s *Source) TodayQuery() string { return "date=" + s.Now.Format(time.DateOnly) }

// PastQuery names the board of Past in a URL.
func (s *Source) PastQuery() string {
	last := ranking.Date(s.Now) - 2
	return fmt.Sprintf("from=%s&to=%s", last-ranking.Day(s.PastDays-1), last)
}
