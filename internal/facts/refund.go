package facts

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// refund is one refund, as one message or all the rows of one file gave it.
type refund struct {
	id       string
	source   Source
	rows     bool
	at       int64
	currency string       // empty for that of the lines which it refunds
	items    []refundItem // none for a refund of the whole order
	total    refundSum    // of the items
	// digest of the items settles which of two refunds with one id, time and total counts.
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

func newRefund(source Source, e *event.Event, numbers map[string]cells.Product) refund {
	r := refund{id: e.ID, source: source, rows: e.Row && len(e.Items) > 0, at: e.At.UnixNano(), currency: e.Currency}
	for _, item := range e.Items {
		r.addItem(refundItem{numbers[item.ProductID], refundSum{item.Quantity, item.Unpriced, item.Amount.Wide()}})
		r.digest += int64(crc32.ChecksumIEEE(fmt.Appendf(nil, "%s %d %d %d", item.ProductID, item.Quantity, item.Unpriced, item.Amount)))
	}
	return r
}

func (r *refund) addItem(item refundItem) {
	r.items, r.total = append(r.items, item), r.total.add(item.refundSum)
}

// addRow adds a further row of the same refund in the same file.
func (r *refund) addRow(row refund) {
	r.at, r.digest = min(r.at, row.at), r.digest+row.digest
	for _, item := range row.items {
		r.addItem(item)
	}
}

// compare puts first the refund that counts when two with one id differ, by the rule for order lines.
func (r *refund) compare(other refund) int {
	return cmp.Or(cmp.Compare(r.at, other.at), cmp.Compare(other.total.quantity, r.total.quantity),
		other.total.amount.Compare(r.total.amount), cmp.Compare(r.digest, other.digest), cmp.Compare(r.currency, other.currency))
}

// currencyRefunds is the sum of a product's refunds that name one currency.
type currencyRefunds struct {
	currency string
	refundSum
}

// refunded sums the distinct refunds by product, and reports whether one is of the whole order.
func (o *Order) refunded() (sums map[cells.Product][]currencyRefunds, whole bool) {
	if len(o.refunds) == 0 {
		return nil, false
	}
	sorted := slices.Clone(o.refunds)
	slices.SortFunc(sorted, func(a, b refund) int { return cmp.Or(cmp.Compare(a.id, b.id), a.compare(b)) })
	sums = map[cells.Product][]currencyRefunds{}
	for _, r := range slices.CompactFunc(sorted, func(a, b refund) bool { return a.id == b.id }) {
		whole = whole || len(r.items) == 0
		for _, item := range r.items {
			known := sums[item.product]
			if at := slices.IndexFunc(known, func(sum currencyRefunds) bool { return sum.currency == r.currency }); at >= 0 {
				known[at].refundSum = known[at].add(item.refundSum)
			} else {
				sums[item.product] = append(known, currencyRefunds{r.currency, item.refundSum})
			}
		}
	}
	return sums, whole
}
