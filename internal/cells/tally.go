package cells

import (
	"iter"
	"slices"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// ShardCount is how many shards a bucket's counts are stored in, and so how many workers can share a build.
const ShardCount = 8

// Shard is a share of the products: every eighth page of numbers.
type Shard int16

// AllShards lists every shard.
var AllShards = []Shard{0, 1, 2, 3, 4, 5, 6, 7}

// Shard returns the shard that holds p.
func (p Product) Shard() Shard { return Shard(p >> pageBits % ShardCount) }

// Tally sums counts by product. The zero Tally is empty, and a nil one reads as empty.
type Tally struct{ pages []*page }

func (t *Tally) page(p Product) *page {
	at := int(p >> pageBits)
	if at >= len(t.pages) {
		t.pages = append(t.pages, make([]*page, at+1-len(t.pages))...)
	}
	if t.pages[at] == nil {
		t.pages[at] = new(page)
	}
	return t.pages[at]
}

// find returns the page and the slot of p, or a nil page.
func (t *Tally) find(p Product) (*page, int) {
	if at := int(p >> pageBits); t != nil && at < len(t.pages) && t.pages[at] != nil {
		if slot, found := t.pages[at].find(p); found {
			return t.pages[at], slot
		}
	}
	return nil, 0
}

// Add adds c to the counts of p.
func (t *Tally) Add(p Product, c ranking.Counts) {
	pg := t.page(p)
	slot := pg.slot(p)
	if pg.views[slot] += c.Views; c != (ranking.Counts{Views: c.Views}) {
		pg.addRest(slot, &c)
	}
}

// AddPacked adds packed cells. It is the inner loop of every build.
func (t *Tally) AddPacked(packed []byte) error {
	d := decoder{rest: packed}
	var (
		pg     *page
		number Product = -1 // of that page
	)
	for d.next() {
		for i, p := range d.products[:d.count] {
			if p>>pageBits != number {
				pg, number = t.page(p), p>>pageBits
			}
			slot := int(p & (pageSize - 1))
			if !pg.isDense() {
				slot = pg.slot(p)
			}
			pg.views[slot] += d.views[i]
		}
		for i := range d.beyond[:d.beyondCount] {
			holder, slot := t.find(d.products[d.beyond[i].index])
			holder.addRest(slot, &d.beyond[i].counts)
		}
	}
	return d.err()
}

// Of returns the counts of p.
func (t *Tally) Of(p Product) ranking.Counts {
	if pg, slot := t.find(p); pg != nil {
		return pg.counts(slot)
	}
	return ranking.Counts{}
}

// PageSize is the number of products that Estimate goes through at once.
const PageSize = pageSize

// Estimate adds to each product of the page that starts at first what its counts are worth, in floating point.
// A ranking uses that to pass over the products that are far from its top.
func (t *Tally) Estimate(to *[PageSize]float64, first Product, worth *ranking.Rough) {
	at := int(first >> pageBits)
	if t == nil || at >= len(t.pages) || t.pages[at] == nil {
		return
	}
	pg := t.pages[at]
	for at, slot := range pg.slots {
		to[at] += pg.estimate(slot, worth)
	}
}

// EstimateOf is Estimate for one product.
func (t *Tally) EstimateOf(p Product, worth *ranking.Rough) float64 {
	if pg, slot := t.find(p); pg != nil {
		return pg.estimate(slot, worth)
	}
	return 0
}

// Adopt takes over other's counts of the given shards, in place of its own.
func (t *Tally) Adopt(other *Tally, shards []Shard) {
	t.pages = append(t.pages, make([]*page, max(0, len(other.pages)-len(t.pages)))...)
	for at, pg := range other.pages {
		if slices.Contains(shards, Product(at<<pageBits).Shard()) {
			t.pages[at] = pg
		}
	}
}

// All yields, in rising order, the products that have any count.
func (t *Tally) All() iter.Seq2[Product, ranking.Counts] {
	return func(yield func(Product, ranking.Counts) bool) {
		if t == nil {
			return
		}
		for i, pg := range t.pages {
			if pg == nil {
				continue
			}
			for at, slot := range pg.slots {
				if c := pg.counts(slot); c != (ranking.Counts{}) && !yield(Product(i<<pageBits+at), c) {
					return
				}
			}
		}
	}
}

// Size is about how many bytes t takes.
func (t *Tally) Size() int {
	size := 8 * len(t.pages)
	for _, pg := range t.pages {
		if pg != nil {
			size += pg.size()
		}
	}
	return size
}

// Products counts the products that have any count.
func (t *Tally) Products() (count int64) {
	for range t.All() {
		count++
	}
	return count
}
