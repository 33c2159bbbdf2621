package mirror

import (
	"hash/maphash"

	"github.com/shelfrank/shelfrank/internal/cells"
)

// idIndex finds a product by its id. It is a hash table that leaves the ids in the catalog's
// pages, and so takes a third of a map's memory: 17 MB for a million products, and not 55.
type idIndex struct {
	slots []idSlot // a power of two, at most three quarters used
	used  int
}

type idSlot struct {
	hash    uint32
	product cells.Product // 0 in a free slot
}

var idSeed = maphash.MakeSeed()

func hashID(id string) uint32 { return uint32(maphash.String(idSeed, id)) }

// add takes an id that is not in the index.
func (x *idIndex) add(id string, p cells.Product) {
	if x.used++; 4*x.used > 3*len(x.slots) {
		old := x.slots
		x.slots = make([]idSlot, max(64, 2*len(old)))
		for _, slot := range old {
			if slot.product != 0 {
				x.put(slot)
			}
		}
	}
	x.put(idSlot{hashID(id), p})
}

func (x *idIndex) put(slot idSlot) {
	mask := uint32(len(x.slots) - 1)
	at := slot.hash & mask
	for x.slots[at].product != 0 {
		at = (at + 1) & mask
	}
	x.slots[at] = slot
}

// find returns 0 for an id that is not in the index.
func (x *idIndex) find(id string, idOf func(cells.Product) string) cells.Product {
	hash, mask := hashID(id), uint32(len(x.slots)-1)
	for at := hash & mask; x.used > 0 && x.slots[at].product != 0; at = (at + 1) & mask {
		if slot := x.slots[at]; slot.hash == hash && idOf(slot.product) == id {
			return slot.product
		}
	}
	return 0
}
