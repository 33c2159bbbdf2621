package ledger

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// refund is one refund, as one message or all the rows of one file gave it.
type refund struct {
	id     string
	source Source
	rows   bool
	at     int64
	items  []refundItem // none for a refund of the whole order
	// digest of the items settles which of two refunds with one id, time and total stands.
	// Product numbers could not: they depend on the order of arrival.
	digest int64
}

type refundItem struct {
	product cells.Product
	refundSum
}

type refundSum struct {
	quantity int64
	unpriced int64 // of the quantity, the units that refund their share of the amount
	amount   ranking.Int128
}

func (a refundSum) add(b refundSum) refundSum {
	return refundSum{a.quantity + b.quantity, a.unpriced + b.unpriced, a.amount.Add(b.amount)}
}

// from returns what is left of a sale.
func (a refundSum) from(sale line) (units int64, amount ranking.Int128) {
	units = sale.quantity - a.quantity
	if units <= 0 || !sale.amount.Positive() {
		return units, sale.amount
	}
	share := sale.amount.Mul(a.unpriced).Div(sale.quantity)
	if left := sale.amount.Add(a.amount.Add(share).Neg()); left.Positive() {
		return units, left
	}
	return units, ranking.Int128{}
}

func newRefund(source Source, e orderEvent, numbers map[string]cells.Product) refund {
	r := refund{id: e.id, source: source, rows: e.row && len(e.items) > 0, at: e.at}
	for _, item := range e.items {
		r.items = append(r.items, refundItem{numbers[item.ProductID], refundSum{item.Quantity, item.Unpriced, item.Amount.Wide()}})
		r.digest += int64(crc32.ChecksumIEEE(fmt.Appendf(nil, "%s %d %d %d", item.ProductID, item.Quantity, item.Unpriced, item.Amount)))
	}
	return r
}

// compare puts first the refund that stands when two with one id differ, by the rule for order lines.
func (r refund) compare(other refund) int {
	total := func(r refund) (sum refundSum) {
		for _, item := range r.items {
			sum = sum.add(item.refundSum)
		}
		return sum
	}
	a, b := total(r), total(other)
	return cmp.Or(cmp.Compare(r.at, other.at), cmp.Compare(b.quantity, a.quantity), b.amount.Compare(a.amount), cmp.Compare(r.digest, other.digest))
}

// hearRefund adds a refund, and reports whether it was more than a repeat.
func (o *order) hearRefund(heard refund) (isNews bool) {
	isNews, own := true, -1
	for i, r := range o.refunds {
		if r.id == heard.id {
			if r.source == heard.source && r.rows == heard.rows {
				own = i
			}
			isNews = isNews && own == i && heard.rows
		}
	}
	switch {
	case own < 0:
		o.refunds = append(o.refunds, heard)
	case heard.rows:
		sum := &o.refunds[own]
		sum.at, sum.items, sum.digest = min(sum.at, heard.at), append(sum.items, heard.items...), sum.digest+heard.digest
	case heard.compare(o.refunds[own]) < 0:
		o.refunds[own] = heard
	}
	return isNews
}

// refunded sums the standing refunds by product, and reports whether one is of the whole order.
func (o *order) refunded() (sums map[cells.Product]refundSum, whole bool) {
	if len(o.refunds) == 0 {
		return nil, false
	}
	standing := slices.Clone(o.refunds)
	slices.SortFunc(standing, func(a, b refund) int { return cmp.Or(cmp.Compare(a.id, b.id), a.compare(b)) })
	sums = map[cells.Product]refundSum{}
	for _, r := range slices.CompactFunc(standing, func(a, b refund) bool { return a.id == b.id }) {
		whole = whole || len(r.items) == 0
		for _, item := range r.items {
			sums[item.product] = sums[item.product].add(item.refundSum)
		}
	}
	return sums, whole
}
