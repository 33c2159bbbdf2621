package oracle

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"time"
)

// order is the messages of one order id, by their type. Expiries are among the cancels.
type order map[string][]*message

func (s *Shop) orders(events []Event) (facts []fact) {
	events = withoutSecondCurrencies(events)
	orders, segments := map[string]order{}, orderSegments(events)
	for _, m := range messages(events) {
		if orders[m.Order] == nil {
			orders[m.Order] = order{}
		}
		orders[m.Order][m.Type] = append(orders[m.Order][m.Type], m)
	}
	for id, o := range orders {
		if o.isWithdrawn() {
			continue
		}
		refunds, cancels := distinct(o[Refunded]), distinct(o[Cancelled])
		for _, l := range o.lines() {
			counts := Counts{Units: l.quantity, Revenue: round(times(l.amount, s.rate(l.currency, l.at)), 4)}
			if l.quantity >= 1 {
				counts = smaller(s.sale(l, linesOf(refunds, l.product, time.Time{})), s.sale(l, linesOf(cancels, l.product, l.updatedAt)))
			}
			facts = append(facts, fact{at: l.at, product: l.product, counts: counts, segment: segments[id], order: id})
		}
	}
	return facts
}

// isWithdrawn reports whether the whole order is refunded, or cancelled with no update after that.
func (o order) isWithdrawn() bool {
	return slices.ContainsFunc(o[Refunded], func(m *message) bool { return len(m.Items) == 0 }) ||
		slices.ContainsFunc(o[Cancelled], func(cancel *message) bool {
			return len(cancel.Items) == 0 && !slices.ContainsFunc(o[OrderUpdated], func(update *message) bool { return update.At.After(cancel.At) })
		})
}

// lines returns the sales and returns of the order as it now stands.
func (o order) lines() []line {
	sales, returns := o.created()
	var placed, sold, updated []time.Time
	for _, m := range slices.Concat(o[OrderUpdated], o[LineUpdated]) {
		if updated = append(updated, m.At); !m.PlacedAt.IsZero() {
			placed = append(placed, m.PlacedAt)
		}
	}
	for _, l := range sales {
		sold = append(sold, l.at)
	}
	if versions := o.standingUpdates(); len(versions) > 0 {
		sales = addUp(versions)
	} else if len(placed) == 0 {
		return append(sales, returns...)
	}
	if len(placed) == 0 {
		placed = sold
	}
	if len(placed) == 0 {
		placed = updated
	}
	for i := range sales {
		sales[i].at = slices.MinFunc(placed, time.Time.Compare)
	}
	return append(sales, returns...)
}

// created returns the sales and the returns that stand among those of ORDER_CREATED.
func (o order) created() (sales, returns []line) {
	standing := map[[2]string]line{}
	for _, m := range o[Ordered] {
		for _, l := range m.lines {
			key := [2]string{l.product, "sale"}
			if l.quantity < 1 {
				key[1] = fmt.Sprint("return at ", l.at.UnixMicro())
			}
			if old, found := standing[key]; !found || l.standsOver(old) {
				standing[key] = l
			}
		}
	}
	for _, l := range standing {
		if l.quantity >= 1 {
			sales = append(sales, l)
		} else {
			returns = append(returns, l)
		}
	}
	return sales, returns
}

// standsOver settles a conflict: the earlier stands, then the larger quantity, then the larger amount,
// then the shop's currency, then the lower code.
func (l line) standsOver(other line) bool {
	return cmp.Or(other.at.Compare(l.at), cmp.Compare(l.quantity, other.quantity), l.amount.Cmp(other.amount),
		cmp.Compare(foreign(other.currency), foreign(l.currency))) > 0
}

// standingUpdates returns the latest update of each line or, if there is none, the latest that has the whole order's items.
func (o order) standingUpdates() []*message {
	updates := o[LineUpdated]
	if len(updates) == 0 {
		updates = o[OrderUpdated]
	}
	latest := map[string]*message{}
	for _, m := range updates {
		if old := latest[m.Line]; m.Items != nil && (old == nil || m.replaces(old)) {
			latest[m.Line] = m
		}
	}
	return slices.Collect(maps.Values(latest))
}

// replaces settles which update stands: the later, then the larger quantity, then the larger amount, then the lower product ids.
func (m *message) replaces(other *message) bool {
	size := func(m *message) (total line, products []string) {
		for _, l := range m.lines {
			total, products = total.plus(l), append(products, l.product)
		}
		return total, products
	}
	own, ownProducts := size(m)
	its, itsProducts := size(other)
	return cmp.Or(m.At.Compare(other.At), cmp.Compare(own.quantity, its.quantity), sum(own.amount).Cmp(sum(its.amount)), slices.Compare(itsProducts, ownProducts)) > 0
}

// addUp returns one line for each product of which some updates leave any quantity.
func addUp(updates []*message) []line {
	totals := map[string]line{}
	for _, m := range updates {
		for _, l := range m.lines {
			total := l.plus(totals[l.product])
			if m.At.After(totals[l.product].updatedAt) {
				total.updatedAt = m.At
			} else {
				total.updatedAt = totals[l.product].updatedAt
			}
			totals[l.product] = total
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(totals)), func(l line) bool { return l.quantity == 0 })
}

// distinct leaves out the refunds or cancels that repeat an id or, without one, a time and its items.
func distinct(all []*message) []*message {
	byKey := map[string]*message{}
	for _, m := range all {
		var items []string
		for _, item := range m.Items {
			items = append(items, fmt.Sprintf("%q", item))
		}
		slices.Sort(items)
		byKey[cmp.Or(m.ID, fmt.Sprint(m.At.UnixMicro(), items))] = m
	}
	return slices.Collect(maps.Values(byKey))
}

// linesOf returns a product's lines in the messages from a time on.
func linesOf(all []*message, product string, from time.Time) (lines []line) {
	for _, m := range all {
		for _, l := range m.lines {
			if l.product == product && !m.At.Before(from) {
				lines = append(lines, l)
			}
		}
	}
	return lines
}

// sale returns what refunds, or cancels, leave of a line. They count at the rates of the line's day.
func (s *Shop) sale(l line, refunds []line) Counts {
	units, unpriced, refunded := l.quantity, int64(0), whole(0)
	for _, r := range refunds {
		units, unpriced = units-r.quantity, unpriced+r.unpriced
		refunded = sum(refunded, times(r.amount, s.rate(cmp.Or(r.currency, l.currency), l.at)))
	}
	if units < 1 {
		return Counts{}
	}
	rate := s.rate(l.currency, l.at)
	net := times(l.amount, rate)
	if net.Sign() > 0 {
		share := round(times(l.amount, big.NewRat(unpriced, l.quantity)), 4) // an amount in the order's currency, like any other refund
		if net = minus(net, sum(refunded, times(share, rate))); net.Sign() < 0 {
			net = whole(0)
		}
	}
	net = round(net, 4)
	return Counts{Orders: 1, Units: units, Revenue: net, Logs: logarithm(net)}
}

// smaller returns the fewer units and the lower revenue of two remainders of one sale.
func smaller(a, b Counts) Counts {
	if a.Orders == 0 || b.Orders == 0 {
		return Counts{}
	}
	if b.Revenue.Cmp(a.Revenue) < 0 {
		a, b = b, a
	}
	a.Units = min(a.Units, b.Units)
	return a
}

func logarithm(revenue *big.Rat) *big.Rat {
	amount, _ := revenue.Float64()
	return round(new(big.Rat).SetFloat64(math.Log10(max(amount, 0)+1)), 6)
}
