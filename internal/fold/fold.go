// Package fold sums the closed days of a list into a few numbers for each product, so that serving the list adds only today.
//
// A year at a short half-life spans over a hundred doublings, so unlike all other sums these are in floating point.
package fold

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Plan says what a fold sums.
type Plan struct {
	Worth    ranking.Worth
	HalfLife ranking.HalfLife
	// OlderThan, if set, asks only whether a product has any count that many days ago or earlier.
	OlderThan int
}

// OlderThan returns the plan that tells which products were launched, by their first count, that many days ago or earlier.
func OlderThan(days int) Plan {
	return Plan{Worth: ranking.Worth{ranking.Views: 1, ranking.Likes: 1, ranking.Orders: 1}, OlderThan: days}
}

// Span returns the days that are folded for a list's day.
func (p Plan) Span(day ranking.Day) ranking.Span {
	if p.OlderThan > 0 {
		return ranking.Span{First: 0, Last: day - ranking.Day(p.OlderThan)}
	}
	return ranking.Span{First: day - ranking.ListDays + 1, Last: day - 1}
}

// String is the name under which a fold is stored. Change it with the format.
func (p Plan) String() string { return fmt.Sprintf("1 %d %s %d", p.Worth, p.HalfLife, p.OlderThan) }

// Fold holds, for each product and each half-life of a plan, the points of some days times their ranking.HalfLife.Growth.
// A nil Fold reads as empty.
type Fold struct {
	Plan Plan
	Day  ranking.Day

	halfLives []ranking.HalfLife
	worth     ranking.Rough
	pages     []*page
	blurred   [cells.ShardCount]bool

	growthDay ranking.Day
	growth    []float64 // of growthDay
	adding    []float64
}

type page struct {
	place  [cells.PageSize]uint16 // 1 + the number of a product's row, or 0
	values []float64              // for each row, one for each half-life
	rows   []row
}

type row struct {
	orders int32
	counts int32 // all that are worth something; it may wrap, since it only tells whether any are left
	peak   int16 // the highest binary exponent that the first value has had
}

// New returns an empty fold for a list's day.
func New(plan Plan, day ranking.Day) *Fold {
	f := &Fold{Plan: plan, Day: day, worth: plan.Worth.Rough(), growthDay: -1}
	if plan.OlderThan == 0 {
		f.halfLives = plan.HalfLife.Choices()
	}
	f.growth, f.adding = make([]float64, len(f.halfLives)), make([]float64, len(f.halfLives))
	return f
}

// Add adds a product's counts of one day. Negative counts take that back.
func (f *Fold) Add(day ranking.Day, p cells.Product, c ranking.Counts) {
	var (
		points float64
		counts int64
	)
	for counter, count := range [...]int64{ranking.Views: c.Views, ranking.Likes: c.Likes, ranking.Orders: c.Orders, ranking.Logs: c.Logs} {
		if count != 0 && f.worth[counter] != 0 {
			points, counts = points+float64(f.worth[counter]*float64(count)), counts+count
		}
	}
	if points == 0 && counts == 0 && c.Orders == 0 {
		return
	}
	for i, h := range f.halfLives {
		if day != f.growthDay {
			f.growth[i] = h.Growth(day, f.Day)
		}
		f.adding[i] = points * f.growth[i]
	}
	f.growthDay = day
	f.add(p, int32(c.Orders), int32(counts))
}

// MoveTo keeps the same counts for another day. The caller adds and takes back the days by which the two spans differ.
func (f *Fold) MoveTo(day ranking.Day) {
	for i, h := range f.halfLives {
		factor := h.Rescale(f.Day, day)
		for _, pg := range f.pages {
			for at := 0; pg != nil && factor != 1 && at < len(pg.rows); at++ {
				if pg.values[at*len(f.halfLives)+i] *= factor; i == 0 {
					pg.rows[at].peak = max(0, pg.rows[at].peak+int16(math.Ilogb(factor)))
				}
			}
		}
	}
	f.Day, f.growthDay = day, -1
}

// blurredBelow is by how many of its 52 bits a value may fall before rounding could be a thousandth of a percent of what is left.
const blurredBelow = 33

// add adds f.adding to p's values.
func (f *Fold) add(p cells.Product, orders, counts int32) {
	pg := f.page(p)
	place := &pg.place[p%cells.PageSize]
	if *place == 0 {
		pg.rows, pg.values = append(pg.rows, row{}), append(pg.values, make([]float64, len(f.adding))...)
		*place = uint16(len(pg.rows))
	}
	r, values := &pg.rows[*place-1], pg.values[int(*place-1)*len(f.adding):][:len(f.adding)]
	if r.orders, r.counts = r.orders+orders, r.counts+counts; len(values) == 0 {
		return
	}
	for i, added := range f.adding {
		values[i] += added
	}
	switch exponent := int16(math.Float64bits(values[0]) >> 52 & 0x7ff); {
	case exponent >= r.peak-blurredBelow:
		r.peak = max(r.peak, exponent)
	case r.counts == 0:
		clear(values)
		r.peak = 0
	default:
		f.blurred[p.Shard()] = true
	}
}

func (f *Fold) page(p cells.Product) *page {
	at := int(p / cells.PageSize)
	if at >= len(f.pages) {
		f.pages = append(f.pages, make([]*page, at+1-len(f.pages))...)
	}
	if f.pages[at] == nil {
		f.pages[at] = new(page)
	}
	return f.pages[at]
}

// Blurred returns the shards in which taking counts back has left too little of some value to trust. Fold those again, and Adopt them.
func (f *Fold) Blurred() []cells.Shard {
	return slices.DeleteFunc(slices.Clone(cells.AllShards), func(shard cells.Shard) bool { return !f.blurred[shard] })
}

// Adopt takes over other's products of some shards, in place of its own. Both must have one plan and one day.
func (f *Fold) Adopt(other *Fold, shards []cells.Shard) {
	size := max(len(f.pages), len(other.pages))
	f.pages, other.pages = append(f.pages, make([]*page, size-len(f.pages))...), append(other.pages, make([]*page, size-len(other.pages))...)
	for at := range f.pages {
		if shard := cells.Product(at * cells.PageSize).Shard(); slices.Contains(shards, shard) {
			f.pages[at] = other.pages[at]
		}
	}
	for _, shard := range shards {
		f.blurred[shard] = false
	}
}

func (f *Fold) pageOf(p cells.Product) *page {
	if at := int(p / cells.PageSize); f != nil && at < len(f.pages) {
		return f.pages[at]
	}
	return nil
}

// find returns p's page and the number of its row, or a nil page.
func (f *Fold) find(p cells.Product) (*page, int) {
	if pg := f.pageOf(p); pg != nil && pg.place[p%cells.PageSize] != 0 {
		return pg, int(pg.place[p%cells.PageSize]) - 1
	}
	return nil, 0
}

// Value returns p's value under one of the plan's choices of half-life, in the unit of a ranking.Value.
func (f *Fold) Value(p cells.Product, choice int) float64 {
	if pg, row := f.find(p); pg != nil {
		return pg.values[row*len(f.halfLives)+choice]
	}
	return 0
}

// AddValues adds a share of the Value of each product of the page that starts at first.
func (f *Fold) AddValues(to *[cells.PageSize]float64, first cells.Product, choice int, share float64) {
	if pg := f.pageOf(first); pg != nil {
		for at, place := range &pg.place {
			if place != 0 {
				to[at] += share * pg.values[int(place-1)*len(f.halfLives)+choice]
			}
		}
	}
}

// Orders returns p's orders in the folded days.
func (f *Fold) Orders(p cells.Product) int {
	if pg, row := f.find(p); pg != nil {
		return int(pg.rows[row].orders)
	}
	return 0
}

// Has reports whether p has any count that is worth something.
func (f *Fold) Has(p cells.Product) bool {
	pg, row := f.find(p)
	return pg != nil && pg.rows[row].counts != 0
}

// Size is about how many bytes f takes.
func (f *Fold) Size() int {
	size := 256 + 8*len(f.pages)
	for _, pg := range f.pages {
		if pg != nil {
			size += int(unsafe.Sizeof(*pg)) + 8*cap(pg.values) + int(unsafe.Sizeof(row{}))*cap(pg.rows)
		}
	}
	return size
}
