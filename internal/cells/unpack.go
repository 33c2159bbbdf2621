package cells

import (
	"encoding/binary"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Unpack calls visit for each cell in packed.
func Unpack(packed []byte, visit func(Product, ranking.Counts)) error {
	d := decoder{rest: packed}
	for d.next() {
		sales := d.beyond[:d.beyondCount]
		for i, p := range d.products[:d.count] {
			var c ranking.Counts
			if len(sales) > 0 && sales[0].index == i {
				c, sales = sales[0].counts, sales[1:]
			}
			c.Views = d.views[i]
			visit(p, c)
		}
	}
	return d.err()
}

// decoder reads cells a run at a time. Most have only views, and two tight loops over arrays,
// its own and its caller's, are faster than a call for each cell.
type decoder struct {
	rest    []byte
	last    Product
	damaged bool

	count    int
	products [256]Product
	views    [256]int64
	// beyond holds the other counts of the cells that have any.
	beyondCount int
	beyond      [64]struct {
		index  int
		counts ranking.Counts
	}
}

// next decodes the next run, and reports whether there was one.
func (d *decoder) next() bool {
	packed, product, count := d.rest, d.last, 0
	d.beyondCount = 0
	for ; len(packed) > 0 && count < len(d.products) && d.beyondCount < len(d.beyond); count++ {
		var head, views uint64
		if len(packed) >= 2 && packed[0]|packed[1] < 0x80 {
			head, views, packed = uint64(packed[0]), uint64(packed[1]), packed[2:]
		} else {
			d.rest = packed
			head, views = d.unsigned(), d.unsigned()
			packed = d.rest
		}
		if product += Product(head >> 2); product <= 0 {
			d.damaged = true
		}
		d.products[count], d.views[count] = product, unzigzag(views)
		if head&3 != shapeViews {
			d.rest, d.beyond[d.beyondCount].index = packed, count
			d.beyondViews(head&3, &d.beyond[d.beyondCount].counts)
			packed = d.rest
			d.beyondCount++
		}
	}
	d.rest, d.last, d.count = packed, product, count
	return count > 0 && !d.damaged
}

func (d *decoder) beyondViews(shape uint64, c *ranking.Counts) {
	*c = ranking.Counts{Likes: d.signed()}
	if shape >= shapeOrders {
		c.Orders, c.Logs, c.Units = d.signed(), d.signed(), d.signed()
		c.Revenue = ranking.Wide(d.signed())
	}
	if shape == shapeWide {
		c.Revenue.Hi += d.signed()
	}
}

func (d *decoder) unsigned() uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.rest, d.damaged = nil, true
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) signed() int64 { return unzigzag(d.unsigned()) }

func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

func (d *decoder) err() error {
	if d.damaged {
		return ErrDamaged
	}
	return nil
}
