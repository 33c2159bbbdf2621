package cells

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

const (
	pageBits = 10
	pageSize = 1 << pageBits
	// denseFrom is the number of products from which a page has a slot for every one.
	denseFrom = 96
)

// A page holds the counts of 1,024 product numbers. It keeps views in an array and the rest aside, because most
// products have only views. While it has few products, as in a small segment, it has slots only for those.
type page struct {
	views   []int64
	place   []uint16 // 1 + the index in rest, or 0
	rest    []rest
	present [pageSize / 64]uint64 // of a sparse page
	before  [pageSize / 64]uint8  // how many products the earlier words of present hold
}

type rest struct {
	likes, orders, logs, units int64
	revenue                    ranking.Int128
}

func (pg *page) isDense() bool { return len(pg.views) == pageSize }

// find returns the slot of a product, or where it would be put in.
func (pg *page) find(p Product) (slot int, found bool) {
	at := int(p & (pageSize - 1))
	if pg.isDense() {
		return at, true
	}
	word, bit := pg.present[at/64], uint64(1)<<(at%64)
	return int(pg.before[at/64]) + bits.OnesCount64(word&(bit-1)), word&bit != 0
}

// slot returns the slot of a product, and makes one if there is none.
func (pg *page) slot(p Product) int {
	slot, found := pg.find(p)
	switch at := int(p & (pageSize - 1)); {
	case found:
	case len(pg.views) == denseFrom:
		pg.makeDense()
		return at
	default:
		pg.views, pg.place = slices.Insert(pg.views, slot, 0), slices.Insert(pg.place, slot, 0)
		pg.present[at/64] |= 1 << (at % 64)
		for word := at/64 + 1; word < len(pg.before); word++ {
			pg.before[word]++
		}
	}
	return slot
}

func (pg *page) makeDense() {
	views, place := make([]int64, pageSize), make([]uint16, pageSize)
	for at, slot := range pg.slots {
		views[at], place[at] = pg.views[slot], pg.place[slot]
	}
	pg.views, pg.place = views, place
}

// slots yields the place in the page and the slot of each product that may have a count.
func (pg *page) slots(yield func(at, slot int) bool) {
	if pg.isDense() {
		for at := range pageSize {
			if (pg.views[at] != 0 || pg.place[at] != 0) && !yield(at, at) {
				return
			}
		}
		return
	}
	slot := 0
	for i, word := range pg.present {
		for ; word != 0; word, slot = word&(word-1), slot+1 {
			if !yield(i*64+bits.TrailingZeros64(word), slot) {
				return
			}
		}
	}
}

func (pg *page) addRest(slot int, c *ranking.Counts) {
	if pg.place[slot] == 0 {
		pg.rest = append(pg.rest, rest{})
		pg.place[slot] = uint16(len(pg.rest))
	}
	r := &pg.rest[pg.place[slot]-1]
	*r = rest{r.likes + c.Likes, r.orders + c.Orders, r.logs + c.Logs, r.units + c.Units, r.revenue.Add(c.Revenue)}
}

func (pg *page) counts(slot int) ranking.Counts {
	if pg.place[slot] == 0 {
		return ranking.Counts{Views: pg.views[slot]}
	}
	r := &pg.rest[pg.place[slot]-1]
	return ranking.Counts{Views: pg.views[slot], Likes: r.likes, Orders: r.orders, Logs: r.logs, Units: r.units, Revenue: r.revenue}
}

func (pg *page) estimate(slot int, worth *ranking.Rough) float64 {
	if pg.place[slot] == 0 {
		return worth[ranking.Views] * float64(pg.views[slot])
	}
	return pg.estimateAll(slot, worth)
}

func (pg *page) estimateAll(slot int, worth *ranking.Rough) float64 {
	r := &pg.rest[pg.place[slot]-1]
	return worth[ranking.Views]*float64(pg.views[slot]) + worth[ranking.Likes]*float64(r.likes) + worth[ranking.Orders]*float64(r.orders) +
		worth[ranking.Logs]*float64(r.logs) + worth[ranking.Units]*float64(r.units) + worth[ranking.Revenue]*r.revenue.Float()
}

func (pg *page) size() int {
	return int(unsafe.Sizeof(*pg)) + 8*cap(pg.views) + 2*cap(pg.place) + cap(pg.rest)*int(unsafe.Sizeof(rest{}))
}
