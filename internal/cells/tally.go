package cells

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

const (
	pageBits = 10
	pageSize = 1 << pageBits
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

// A page keeps views in an array and the rest aside, because most products have only views.
type page struct {
	views [pageSize]int64
	place [pageSize]uint16 // 1 + the index in rest, or 0
	rest  []rest
}

type rest struct {
	likes, orders, logs, units int64
	revenue                    ranking.Int128
}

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

func (pg *page) addRest(at Product, c *ranking.Counts) {
	if pg.place[at] == 0 {
		pg.rest = append(pg.rest, rest{})
		pg.place[at] = uint16(len(pg.rest))
	}
	r := &pg.rest[pg.place[at]-1]
	*r = rest{r.likes + c.Likes, r.orders + c.Orders, r.logs + c.Logs, r.units + c.Units, r.revenue.Add(c.Revenue)}
}

func (pg *page) counts(at Product) ranking.Counts {
	if pg.place[at] == 0 {
		return ranking.Counts{Views: pg.views[at]}
	}
	r := &pg.rest[pg.place[at]-1]
	return ranking.Counts{Views: pg.views[at], Likes: r.likes, Orders: r.orders, Logs: r.logs, Units: r.units, Revenue: r.revenue}
}

// Add adds c to the counts of p.
func (t *Tally) Add(p Product, c ranking.Counts) {
	pg := t.page(p)
	pg.views[p%pageSize] += c.Views
	if c != (ranking.Counts{Views: c.Views}) {
		pg.addRest(p%pageSize, &c)
	}
}

// AddPacked adds packed cells. It is the inner loop of every build, so it does not go through Unpack.
func (t *Tally) AddPacked(packed []byte) error {
	var (
		product, pageEnd Product
		pg               *page
	)
	for len(packed) > 0 {
		var head, views uint64
		if len(packed) >= 2 && packed[0]|packed[1] < 0x80 {
			head, views, packed = uint64(packed[0]), uint64(packed[1]), packed[2:]
		} else {
			r := reader{rest: packed}
			if head, views = r.unsigned(), r.unsigned(); r.damaged {
				return ErrDamaged
			}
			packed = r.rest
		}
		if product += Product(head >> 2); product <= 0 {
			return ErrDamaged
		}
		if product >= pageEnd {
			pg, pageEnd = t.page(product), product|(pageSize-1)+1
		}
		pg.views[product&(pageSize-1)] += unzigzag(views)
		if head&3 != shapeViews {
			r, c := reader{rest: packed}, ranking.Counts{}
			if r.beyondViews(head&3, &c); r.damaged {
				return ErrDamaged
			}
			pg.addRest(product&(pageSize-1), &c)
			packed = r.rest
		}
	}
	return nil
}

// Of returns the counts of p.
func (t *Tally) Of(p Product) ranking.Counts {
	if at := int(p >> pageBits); t != nil && at < len(t.pages) && t.pages[at] != nil {
		return t.pages[at].counts(p & (pageSize - 1))
	}
	return ranking.Counts{}
}

// OnlyViews returns the views of p, and whether it has never had any other count.
func (t *Tally) OnlyViews(p Product) (views int64, only bool) {
	if at := int(p >> pageBits); t != nil && at < len(t.pages) && t.pages[at] != nil {
		return t.pages[at].views[p&(pageSize-1)], t.pages[at].place[p&(pageSize-1)] == 0
	}
	return 0, true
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
			for at := Product(0); pg != nil && at < pageSize; at++ {
				if pg.views[at] == 0 && pg.place[at] == 0 {
					continue
				}
				if c := pg.counts(at); c != (ranking.Counts{}) && !yield(Product(i<<pageBits)+at, c) {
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
			size += int(unsafe.Sizeof(*pg)) + cap(pg.rest)*int(unsafe.Sizeof(rest{}))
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
