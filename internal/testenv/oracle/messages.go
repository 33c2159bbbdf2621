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

// message is an event of an order, or the rows of one file that add up to one. It has the items of them all.
type message struct {
	Event
	lines []line // in the order of their products
}

// line is one product of a message.
type line struct {
	product   string
	at        time.Time
	updatedAt time.Time // of the latest update that went into it
	quantity  int64
	unpriced  int64 // the refunded or cancelled units that came with no amount
	amount    *big.Rat
	currency  string // as the event named it
}

func (l line) plus(other line) line {
	l.quantity, l.unpriced, l.amount = l.quantity+other.quantity, l.unpriced+other.unpriced, sum(l.amount, other.amount)
	if !other.at.IsZero() && other.at.Before(l.at) {
		l.at = other.at
	}
	return l
}

// orderID makes an order without an id one of its own, by its place among the events.
func orderID(place int, e Event) string { return cmp.Or(e.Order, fmt.Sprint("\x00", place)) }

// messageKey is shared by the rows that add up.
func messageKey(place int, e Event) string {
	key := fmt.Sprintf("%q %q %s ", e.Source, orderID(place, e), e.kind())
	switch {
	case !e.Row || e.Type == LineUpdated:
		return fmt.Sprint(place)
	case e.Type == Ordered:
		return key + e.Items[0].Product
	case e.Type == OrderUpdated || e.ID == "":
		return fmt.Sprint(key, "at ", e.At.UnixMicro())
	}
	return key + e.ID
}

// withoutSecondCurrencies leaves out the rows that would add up with an earlier one in another currency. They are rejected.
func withoutSecondCurrencies(events []Event) (kept []Event) {
	currencies := map[string]string{}
	for i, e := range events {
		key, currency := messageKey(i, e), foreign(e.Currency)
		if e.takesBack() {
			currency = e.Currency // none means that of the sale
		}
		if first, found := currencies[key]; !found || first == currency {
			currencies[key], kept = currency, append(kept, e)
		}
	}
	return kept
}

func messages(events []Event) (all []*message) {
	byKey, lines := map[string]*message{}, map[*message]map[string]line{}
	for i, e := range events {
		if e.Order == "" && e.Type != Ordered {
			continue
		}
		key := messageKey(i, e)
		m := byKey[key]
		if m == nil {
			m = &message{Event: e}
			m.Order, m.Type = orderID(i, e), e.kind()
			all, byKey[key], lines[m] = append(all, m), m, map[string]line{}
		} else {
			m.Items = slices.Concat(m.Items, e.Items)
			if m.PlacedAt.IsZero() || !e.PlacedAt.IsZero() && e.PlacedAt.Before(m.PlacedAt) {
				m.PlacedAt = e.PlacedAt
			}
		}
		for _, item := range e.Items {
			lines[m][item.Product] = lineOf(e, item).plus(lines[m][item.Product])
		}
	}
	for _, m := range all {
		for _, product := range slices.Sorted(maps.Keys(lines[m])) {
			m.lines = append(m.lines, lines[m][product])
		}
		if m.Discount != "" {
			share(number(m.Discount), m.lines)
		}
	}
	return all
}

func lineOf(e Event, item Item) line {
	l := line{product: item.Product, at: e.At, quantity: 1, amount: whole(0), currency: e.Currency}
	switch {
	case item.Quantity != "":
		l.quantity = number(item.Quantity).Num().Int64()
	case e.kind() == Cancelled:
		l.quantity = math.MaxInt32 // all that there is
	case e.Type == Refunded && item.FinalAmount != "":
		l.quantity = 0
	}
	switch {
	case l.quantity == 0 && e.Type != Refunded:
	case item.FinalAmount != "":
		l.amount = round(number(item.FinalAmount), 4)
	case item.UnitPrice != "":
		l.amount = minus(times(round(number(item.UnitPrice), 4), whole(max(l.quantity, -l.quantity))), number(cmp.Or(item.Discount, "0")))
	default:
		l.unpriced = l.quantity
	}
	if l.quantity < 0 {
		l.amount.Neg(l.amount.Abs(l.amount))
	}
	return l
}

// share takes a discount off the sales. Each in turn takes its part of what is left, so that the parts add up.
func share(discount *big.Rat, lines []line) {
	var sales []*line
	left := whole(0)
	for i, l := range lines {
		if l.quantity > 0 && l.amount.Sign() > 0 {
			sales, left = append(sales, &lines[i]), sum(left, l.amount)
		}
	}
	for _, l := range sales {
		part := round(times(discount, new(big.Rat).Quo(l.amount, left)), 4)
		left, discount, l.amount = minus(left, l.amount), minus(discount, part), minus(l.amount, part)
	}
}
