package facts

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
)

// update is the latest version of the whole order that one source knows of.
type update struct {
	source   Source
	rows     bool
	at       int64
	currency string // empty for the shop's
	goods    []goods
	total    goods // of those, without a product
	// tieBreaker is made of the items' text; of several rows it is the lowest. Product numbers
	// could not break a tie, since they depend on the order of arrival.
	tieBreaker string
}

func (u *update) add(g goods) {
	u.goods = append(u.goods, g)
	u.total.quantity += g.quantity
	u.total.amount = u.total.amount.Add(g.amount)
}

// compare puts first the update that counts: the later, then the larger, then the lower bytes.
func (u *update) compare(other *update) int {
	return cmp.Or(cmp.Compare(other.at, u.at), u.total.compareSize(other.total), cmp.Compare(u.tieBreaker, other.tieBreaker), cmp.Compare(u.currency, other.currency))
}

// tieBreakerOf returns the start of some items' text, and a checksum of the rest.
func tieBreakerOf(items []event.Item) string {
	const kept = 40
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprintf("%s %d %d", item.ProductID, item.Quantity, item.Amount)
	}
	slices.Sort(texts)
	text := strings.Join(texts, "\n")
	if len(text) > kept {
		return fmt.Sprintf("%s%08x", text[:kept], crc32.ChecksumIEEE([]byte(text)))
	}
	return text
}

// lineUpdate is the latest version of one row of an order-lines table that one source knows of.
type lineUpdate struct {
	goods
	source    Source
	id        string
	at        int64
	currency  string // empty for the shop's
	productID string // breaks a tie
}

// compare puts first the version that counts, by the rule for updates.
func (u *lineUpdate) compare(other *lineUpdate) int {
	return cmp.Or(cmp.Compare(other.at, u.at), u.compareSize(other.goods), cmp.Compare(u.productID, other.productID), cmp.Compare(u.currency, other.currency))
}

// updateTimes are the times of one source's updates of both kinds, including updates that later ones replaced.
type updateTimes struct {
	source    Source
	placedAt  int64 // the earliest, or 0
	first     int64 // of the earliest update
	lastWhole int64 // of the latest ORDER_UPDATED, or 0
}

// earlier returns the earlier of two times, where 0 stands for none.
func earlier(a, b int64) int64 {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

func (o *Order) hasPlacedAt() bool {
	return slices.ContainsFunc(o.times, func(t updateTimes) bool { return t.placedAt != 0 })
}

// placedAt returns when an order that has updates counts.
func (o *Order) placedAt(created []line) int64 {
	var placed, sold, updated int64
	for _, t := range o.times {
		placed, updated = earlier(placed, t.placedAt), earlier(updated, t.first)
	}
	for _, l := range created {
		if l.isSale() {
			sold = earlier(sold, l.at)
		}
	}
	return cmp.Or(placed, sold, updated)
}

// isCancelled reports whether the whole order is cancelled, and no later ORDER_UPDATED has reopened it.
func (o *Order) isCancelled() bool {
	var reopened int64
	for _, t := range o.times {
		reopened = max(reopened, t.lastWhole)
	}
	return slices.ContainsFunc(o.cancels, func(c cancel) bool { return cmp.Or(c.at, math.MaxInt64) >= reopened })
}

// updatedLines returns one line for each product that updates give the order, still without a time.
// The rows of an order-lines table outrank versions of the whole order.
func (o *Order) updatedLines() (lines []line, isUpdated bool) {
	if len(o.updates)+len(o.lineUpdates) == 0 {
		return nil, false
	}
	places := map[cells.Product]int{}
	add := func(g goods, at int64, currency string) {
		place, known := places[g.product]
		if !known {
			place = len(lines)
			places[g.product] = place
			lines = append(lines, line{goods: goods{product: g.product}})
		}
		l := &lines[place]
		l.quantity += g.quantity
		l.amount = l.amount.Add(g.amount)
		l.updatedAt = max(l.updatedAt, at)
		if g.quantity != 0 {
			l.currency = max(l.currency, currency)
		}
	}
	if len(o.lineUpdates) == 0 {
		latest := slices.MinFunc(o.updates, func(a, b update) int { return a.compare(&b) })
		for _, g := range latest.goods {
			add(g, latest.at, latest.currency)
		}
		return lines, true
	}
	sorted := slices.Clone(o.lineUpdates)
	slices.SortFunc(sorted, func(a, b lineUpdate) int { return cmp.Or(cmp.Compare(a.id, b.id), a.compare(&b)) })
	for _, u := range slices.CompactFunc(sorted, func(a, b lineUpdate) bool { return a.id == b.id }) {
		add(u.goods, u.at, u.currency)
	}
	return lines, true
}
