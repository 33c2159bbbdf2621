// Package cells packs products' counts into bytes, and sums them again.
//
// Packed cells are a run of varints, in rising order of product number. Each cell starts
// with the gap from the product before it, shifted left by two bits that give its shape:
//
//	0: views
//	1: views, likes
//	2: views, likes, orders, logs, units, revenue
//	3: the same, then the multiple of 2^64 to add to the revenue
//
// The counts are zigzag-encoded, since a withdrawal is negative. This is a stored format, and
// the SQL function unpack_cells reads it too.
package cells

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Product is a product's dense number. The first is 1, and 0 is none.
type Product int32

// Cell is one product's counts.
type Cell struct {
	Product Product
	Counts  ranking.Counts
}

const (
	shapeViews = iota
	shapeLikes
	shapeOrders
	shapeWide
)

// ErrDamaged is returned for bytes that a Packer did not write.
var ErrDamaged = errors.New("packed cells are damaged")

// Packer packs cells that arrive in rising order of product.
type Packer struct {
	Bytes []byte
	last  Product
}

// Append adds a cell, unless all its counts are 0.
func (p *Packer) Append(product Product, c ranking.Counts) {
	if c == (ranking.Counts{}) {
		return
	}
	low := int64(c.Revenue.Lo)
	high := c.Revenue.Hi - low>>63
	counts := [...]int64{c.Views, c.Likes, c.Orders, c.Logs, c.Units, low, high}
	shape, length := shapeViews, 1
	switch {
	case high != 0:
		shape, length = shapeWide, 7
	case c.Orders|c.Logs|c.Units|low != 0:
		shape, length = shapeOrders, 6
	case c.Likes != 0:
		shape, length = shapeLikes, 2
	}
	p.Bytes = binary.AppendUvarint(p.Bytes, uint64(product-p.last)<<2|uint64(shape))
	for _, count := range counts[:length] {
		p.Bytes = binary.AppendVarint(p.Bytes, count)
	}
	p.last = product
}

// Pack adds up the cells of each product and packs them.
func Pack(cells []Cell) []byte {
	// Sorting small keys is several times faster than moving whole cells.
	type key struct {
		product Product
		index   int32
	}
	keys := make([]key, len(cells))
	for i := range cells {
		keys[i] = key{cells[i].Product, int32(i)}
	}
	slices.SortFunc(keys, func(a, b key) int { return cmp.Compare(a.product, b.product) })

	packer := Packer{Bytes: make([]byte, 0, 3*len(cells))}
	var sum ranking.Counts
	for i, k := range keys {
		sum = sum.Add(cells[k.index].Counts)
		if i+1 == len(keys) || keys[i+1].product != k.product {
			packer.Append(k.product, sum)
			sum = ranking.Counts{}
		}
	}
	return packer.Bytes
}

// Unpack calls visit for each cell in packed.
func Unpack(packed []byte, visit func(Product, ranking.Counts)) error {
	r := reader{rest: packed}
	var product Product
	for len(r.rest) > 0 {
		head := r.unsigned()
		product += Product(head >> 2)
		c := ranking.Counts{Views: r.signed()}
		r.beyondViews(head&3, &c)
		if r.damaged || product <= 0 {
			return ErrDamaged
		}
		visit(product, c)
	}
	return nil
}

type reader struct {
	rest    []byte
	damaged bool
}

func (r *reader) unsigned() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.rest, r.damaged = nil, true
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *reader) signed() int64 { return unzigzag(r.unsigned()) }

func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }

func (r *reader) beyondViews(shape uint64, c *ranking.Counts) {
	if shape >= shapeLikes {
		c.Likes = r.signed()
	}
	if shape >= shapeOrders {
		c.Orders, c.Logs, c.Units = r.signed(), r.signed(), r.signed()
		c.Revenue = ranking.Wide(r.signed())
	}
	if shape == shapeWide {
		c.Revenue.Hi += r.signed()
	}
}
