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

// refund is one refund, or one cancel that names items, as one message or all the rows of one file gave it.
type refund struct {
	id       string // a cancel may have none
	isCancel bool
	source   Source
	rows     bool
	at       int64
	currency string       // empty for that of the lines which it refunds
	items    []refundItem // none for a refund of the whole order
	total    refundSum    // of the items
	// digest of the items decides which of two refunds with one id, time and total counts.
	// Product numbers could not: they depend on the order of arrival.
	digest int64
}

// refundKey is shared by a refund and its repeats: by its id, or without one by its time and its items.
type refundKey struct {
	isCancel   bool
	id         string
	at, digest int64
}

func (r *refund) key() refundKey {
	if r.id != "" {
		return refundKey{isCancel: r.isCancel, id: r.id}
	}
	return refundKey{r.isCancel, "", r.at, r.digest}
}

// editKey is also shared by the rows that add up to one refund.
func (r *refund) editKey() refundKey {
	key := r.key()
	if r.rows {
		key.digest = 0
	}
	return key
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
	r := refund{id: e.ID, isCancel: e.Kind == event.IsCancel, source: source, rows: e.Row && len(e.Items) > 0, at: e.At.UnixNano(), currency: e.Currency}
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

// takenBack is what has been refunded and what has been cancelled of one product.
type takenBack struct{ refunded, cancelled []currencyRefunds }

// takenBack sums the distinct refunds and cancels by product, and reports whether a refund is of the whole order.
// A cancel is left out for a line that a later update has set.
func (o *Order) takenBack(lines []line) (taken map[cells.Product]takenBack, whole bool) {
	if len(o.refunds) == 0 {
		return nil, false
	}
	counting, updatedAt := map[refundKey]*refund{}, map[cells.Product]int64{}
	for i := range o.refunds {
		r := &o.refunds[i]
		if other := counting[r.key()]; other == nil || r.compare(*other) < 0 {
			counting[r.key()] = r
		}
	}
	for _, l := range lines {
		updatedAt[l.product] = max(updatedAt[l.product], l.updatedAt)
	}
	taken = map[cells.Product]takenBack{}
	for _, r := range counting {
		whole = whole || len(r.items) == 0
		for _, item := range r.items {
			sums := taken[item.product]
			if !r.isCancel {
				sums.refunded = addByCurrency(sums.refunded, r.currency, item.refundSum)
			} else if r.at >= updatedAt[item.product] {
				sums.cancelled = addByCurrency(sums.cancelled, r.currency, item.refundSum)
			}
			taken[item.product] = sums
		}
	}
	return taken, whole
}

func addByCurrency(sums []currencyRefunds, currency string, added refundSum) []currencyRefunds {
	at := slices.IndexFunc(sums, func(sum currencyRefunds) bool { return sum.currency == currency })
	if at < 0 {
		return append(sums, currencyRefunds{currency, added})
	}
	sums[at].refundSum = sums[at].add(added)
	return sums
}

// addRefund takes a refund or a cancel that names items, and reports whether it was more than a repeat.
func (edit *orderEdit) addRefund(e *event.Event) (isNew bool, err error) {
	added := newRefund(edit.source, e, edit.shop.Products)
	key := added.editKey()
	same := edit.refundsByKey[key]
	var own *refund
	for _, i := range same {
		if r := &edit.refunds[i]; r.source == added.source && r.rows == added.rows {
			own = r
		}
	}
	growth := len(added.items)
	switch {
	case own == nil && len(edit.refunds) >= MaxOrderRefunds:
		return false, errTooManyRefunds
	case own != nil && added.rows && own.currency != added.currency:
		return false, secondCurrency(added.currency, own.currency)
	case own != nil && !added.rows: // a message with the same id, of which one counts
		if added.compare(*own) >= 0 {
			return false, nil
		}
		growth -= len(own.items)
	}
	if err := edit.grow(growth); err != nil {
		return false, err
	}

	switch {
	case own == nil:
		edit.refundsByKey[key] = append(same, len(edit.refunds))
		edit.refunds = append(edit.refunds, added)
	case added.rows:
		own.addRow(added)
	default:
		*own = added
	}
	onlyInThisFile := len(same) == 1 && own != nil && added.rows
	return len(same) == 0 || onlyInThisFile, nil
}
