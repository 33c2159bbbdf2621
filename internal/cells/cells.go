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

// Pack adds up the cells of each product in some lists, and packs them.
func Pack(lists ...[]Cell) []byte {
	// Sorting small keys is several times faster than moving whole cells.
	total := 0
	for _, list := range lists {
		total += len(list)
	}
	keys, counts := make([]uint64, 0, total), make([]*ranking.Counts, 0, total)
	for _, list := range lists {
		for i := range list {
			keys, counts = append(keys, uint64(list[i].Product)<<32|uint64(len(keys))), append(counts, &list[i].Counts)
		}
	}
	keys = sortByUpperHalf(keys)

	packer := Packer{Bytes: make([]byte, 0, 3*total)}
	var sum ranking.Counts
	for i, key := range keys {
		sum = sum.Add(*counts[uint32(key)])
		if i+1 == len(keys) || keys[i+1]>>32 != key>>32 {
			packer.Append(Product(key>>32), sum)
			sum = ranking.Counts{}
		}
	}
	return packer.Bytes
}

// sortByUpperHalf is a radix sort: a million products take two passes, at a fifth of the cost of comparing them.
func sortByUpperHalf(keys []uint64) []uint64 {
	const digitBits, digits = 11, 1 << 11
	if len(keys) < 256 {
		slices.Sort(keys)
		return keys
	}
	sorted := make([]uint64, len(keys))
	for shift, largest := 32, slices.Max(keys); largest>>shift > 0; shift += digitBits {
		var starts [digits + 1]int32
		for _, key := range keys {
			starts[key>>shift%digits+1]++
		}
		for digit := range digits {
			starts[digit+1] += starts[digit]
		}
		for _, key := range keys {
			start := &starts[key>>shift%digits]
			sorted[*start], *start = key, *start+1
		}
		keys, sorted = sorted, keys
	}
	return keys
}
