package fold

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// A packed shard is a run of pages. Each has its number and how many rows follow, in 4 bytes each. A row has its place
// in the page in 2 bytes, its orders and its counts in 4 each, and its values in 8 each. All are little-endian.
const (
	pageHeader = 8
	rowHeader  = 10
)

var order = binary.LittleEndian

// ErrDamaged is returned for bytes that Pack did not write.
var ErrDamaged = errors.New("a list's folded days are damaged; run shelfrank rebuild")

// Pack returns the products of one shard.
func (f *Fold) Pack(shard cells.Shard) []byte {
	packed := []byte{}
	for number, pg := range f.pages {
		if pg == nil || cells.Product(number*cells.PageSize).Shard() != shard {
			continue
		}
		packed = order.AppendUint32(order.AppendUint32(packed, uint32(number)), uint32(len(pg.rows)))
		for at, place := range &pg.place {
			if place == 0 {
				continue
			}
			r := pg.rows[place-1]
			packed = order.AppendUint32(order.AppendUint32(order.AppendUint16(packed, uint16(at)), uint32(r.orders)), uint32(r.counts))
			for _, value := range pg.values[int(place-1)*len(f.halfLives):][:len(f.halfLives)] {
				packed = order.AppendUint64(packed, math.Float64bits(value))
			}
		}
	}
	return packed
}

// AddPacked adds a shard of a fold with the same plan, which was made for a day.
func (f *Fold) AddPacked(packed []byte, day ranking.Day) error {
	factors, rowSize := make([]float64, len(f.halfLives)), rowHeader+8*len(f.halfLives)
	for i, h := range f.halfLives {
		factors[i] = h.Rescale(day, f.Day)
	}
	for len(packed) > 0 {
		if len(packed) < pageHeader {
			return ErrDamaged
		}
		number, rows := order.Uint32(packed), int(order.Uint32(packed[4:]))
		if packed = packed[pageHeader:]; number > math.MaxInt32/cells.PageSize || rows > cells.PageSize || len(packed) < rows*rowSize {
			return ErrDamaged
		}
		first := cells.Product(number * cells.PageSize)
		if pg := f.page(first); len(pg.rows) == 0 {
			pg.rows, pg.values = slices.Grow(pg.rows, rows), slices.Grow(pg.values, rows*len(factors))
		}
		for ; rows > 0; rows, packed = rows-1, packed[rowSize:] {
			for i, factor := range factors {
				f.adding[i] = factor * math.Float64frombits(order.Uint64(packed[rowHeader+8*i:]))
			}
			f.add(first+cells.Product(order.Uint16(packed)%cells.PageSize), int32(order.Uint32(packed[2:])), int32(order.Uint32(packed[6:])))
		}
	}
	return nil
}
