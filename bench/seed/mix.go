package seed

import (
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/internal/event"
)

const (
	users          = 5_000_000
	visitorsAtOnce = 2000
	eventsPerVisit = 8
	mostLines      = 6
)

// mix is what a Source must remember to know how an event of the Mix counts.
type mix struct {
	last  event.Event
	likes []pair        // every one so far
	liked map[pair]bool // whether each is liked at present
	// overcounted is the extra points that each product gets if repeated likes count and unlikes do not.
	overcounted board.Tally

	hour   time.Time
	viewed map[pair]bool // in that hour
}

// pair is a person and a product, by their numbers.
type pair struct{ person, product int32 }

func newMix() mix {
	return mix{liked: map[pair]bool{}, viewed: map[pair]bool{}, overcounted: board.Tally{}}
}

// EveryLikeCounted is Today for a peer that has no rule for repeated likes, and ignores unlikes.
func (s *Source) EveryLikeCounted() board.Tally {
	tally := maps.Clone(s.Today)
	for id, points := range s.mix.overcounted {
		tally[id] += points
	}
	return tally
}

func (s *Source) nextOfMix() event.Event {
	at := s.tick()
	if s.mix.last.ID != "" && s.random.IntN(200) == 0 {
		return s.mix.last
	}
	e := event.Event{ID: randomUUID(s.random), At: at}
	switch share := s.random.IntN(100); {
	case share < 10:
		s.like(&e)
	case share < 15:
		s.order(&e)
	default:
		s.view(&e)
	}
	if s.Visitors && e.Segment == "" {
		e.Segment = pickSegment(s.random)
	}
	s.mix.last = e
	return e
}

// view is by one of the visitors who are in the shop just then. They see popular products more than once.
func (s *Source) view(e *event.Event) {
	product := s.pick()
	e.Type, e.ProductID = event.Viewed, strconv.Itoa(product)
	if s.Visitors {
		seen := pair{int32(s.made/eventsPerVisit + s.random.IntN(visitorsAtOnce)), int32(product)}
		visitor := newRandom(uint64(seen.person) << 8)
		e.Visitor, e.Segment = randomUUID(visitor), pickSegment(visitor)
		if hour := e.At.Truncate(time.Hour); hour.After(s.mix.hour) {
			s.mix.hour = hour
			clear(s.mix.viewed)
		}
		if s.mix.viewed[seen] {
			return
		}
		s.mix.viewed[seen] = true
	}
	s.Today[e.ProductID] += board.Default.View
}

// like is by a random user. One in 20 repeats an earlier like of any age, and one in 20 takes one back.
func (s *Source) like(e *event.Event) {
	e.Type = event.Liked
	like := pair{s.random.Int32N(users), int32(s.pick())}
	if share := s.random.IntN(20); share > 1 || len(s.mix.likes) == 0 {
		s.mix.likes = append(s.mix.likes, like)
	} else if like = s.mix.likes[s.random.IntN(len(s.mix.likes))]; share == 0 {
		e.Type = event.Unliked
	}
	e.UserID, e.ProductID = "user-"+strconv.Itoa(int(like.person)), strconv.Itoa(int(like.product))

	points := map[bool]int64{true: board.Default.Like}
	isLike := e.Type == event.Liked
	change := points[isLike] - points[s.mix.liked[like]]
	s.mix.liked[like] = isLike
	s.Today[e.ProductID] += change
	s.mix.overcounted[e.ProductID] += points[isLike] - change
}

// order has one line in half of the cases, two in a quarter, and so on.
func (s *Source) order(e *event.Event) {
	e.Type, e.OrderID = event.Ordered, strconv.Itoa(s.made)
	ids := []string{strconv.Itoa(s.pick())}
	for len(ids) < mostLines && s.random.IntN(2) == 0 {
		ids = append(ids, strconv.Itoa(s.pick()))
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		item, counts := lineOf(id, s.random)
		e.Items = append(e.Items, item)
		s.Today[id] += board.Default.Points(counts)
	}
}

// randomUUID returns a UUID of version 4.
func randomUUID(random *rand.Rand) string {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:], random.Uint64()&^0xf000|0x4000)
	binary.BigEndian.PutUint64(id[8:], random.Uint64()>>2|1<<63)
	return id.String()
}
