package facts

import (
	"cmp"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Order is everything known of one order id. To change one, call Apply or Forget, then SetRates and SetFamilies.
// Counts then gives what it adds to the ledger.
type Order struct {
	lines       []line // from ORDER_CREATED, sorted by product
	updates     []update
	lineUpdates []lineUpdate
	times       []updateTimes
	replacing   []replacement
	cancels     []cancel
	refunds     []refund // and cancels that name items
	// segments holds the earliest that each source has named. The first is the order's.
	segments []namedSegment

	// The rates and the families by which the order was last counted, so that exactly that can be withdrawn.
	rates    []AppliedRate
	families []member
}

// goods are a quantity of one product, and their amount.
type goods struct {
	product  cells.Product
	quantity int64
	amount   ranking.Int128
}

// isSale is false for a return.
func (g goods) isSale() bool { return g.quantity >= 1 }

// compareSize puts first the larger quantity, then the larger amount.
func (g goods) compareSize(other goods) int {
	return cmp.Or(cmp.Compare(other.quantity, g.quantity), other.amount.Compare(g.amount))
}

// line is one product of an order, as one message or all the rows of one file gave it.
type line struct {
	goods
	source   Source
	rows     bool // it is the sum of a file's rows, and not one message
	at       int64
	currency string // empty for the shop's
	// updatedAt is set in a line that was made of updates, to the time of the latest.
	updatedAt int64
}

// repeats reports whether two lines of one product are the same sale or the same return.
func (l line) repeats(other line) bool {
	return l.isSale() == other.isSale() && (l.isSale() || l.at == other.at)
}

// compare puts first the line that counts: the earlier, then the larger.
func (l line) compare(other line) int {
	return cmp.Or(cmp.Compare(l.at, other.at), l.compareSize(other.goods), cmp.Compare(l.currency, other.currency))
}

// cancel is the latest cancel of the whole order that a source knows of.
type cancel struct {
	source Source
	at     int64
}

// unknownTime is that of a cancel in format 1, which stored none.
const unknownTime = 0

// replacement says that a file was imported with --replace. It holds the current version of the order, together
// with the other files of its import.
type replacement struct{ source, firstOfImport Source }

// namedSegment is the segment of a source's earliest event that names one.
type namedSegment struct {
	source      Source
	at          int64
	combination ranking.Combination
}

// Forget drops the facts of one source. Call SetRates and SetFamilies after it.
func (o *Order) Forget(source Source) {
	o.lines = slices.DeleteFunc(o.lines, func(l line) bool { return l.source == source })
	o.updates = slices.DeleteFunc(o.updates, func(u update) bool { return u.source == source })
	o.lineUpdates = slices.DeleteFunc(o.lineUpdates, func(u lineUpdate) bool { return u.source == source })
	o.times = slices.DeleteFunc(o.times, func(t updateTimes) bool { return t.source == source })
	o.replacing = slices.DeleteFunc(o.replacing, func(r replacement) bool { return r.source == source })
	o.cancels = slices.DeleteFunc(o.cancels, func(c cancel) bool { return c.source == source })
	o.refunds = slices.DeleteFunc(o.refunds, func(r refund) bool { return r.source == source })
	o.segments = slices.DeleteFunc(o.segments, func(s namedSegment) bool { return s.source == source })
}
