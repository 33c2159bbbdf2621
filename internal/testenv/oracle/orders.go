package oracle

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"time"
)

// line is one product of one message, or of one order or refund of a file.
type line struct {
	order, product string
	id             string // of a refund
	at             time.Time
	quantity       int64
	unpriced       int64 // the refunded units that came with no amount
	amount         *big.Rat
	currency       string // as the event named it
}

// orderID makes an order without an id one of its own, by its place among the events.
func orderID(place int, e Event) string { return cmp.Or(e.Order, fmt.Sprint("\x00", place)) }

// lines adds up, by message and product, the items of the events of one type.
func lines(events []Event, eventType string) []*line {
	var all []*line
	byKey := map[[4]string]*line{}
	for i, e := range events {
		if e.Type != eventType {
			continue
		}
		order, message := orderID(i, e), fmt.Sprint("message ", i)
		switch {
		case e.Row && e.Type == Refunded:
			message = fmt.Sprintf("file %q %q", e.Source, e.ID)
		case e.Row:
			message = "file " + e.Source
		}
		for _, item := range e.Items {
			key := [4]string{message, order, item.Product, foreign(e.Currency)}
			if byKey[key] == nil {
				byKey[key] = &line{order: order, product: item.Product, id: e.ID, at: e.At, currency: e.Currency}
				all = append(all, byKey[key])
			}
			byKey[key].add(e, item)
		}
	}
	return all
}

func (l *line) add(e Event, item Item) {
	quantity := int64(1)
	if item.Quantity != "" {
		quantity = number(item.Quantity).Num().Int64()
	} else if e.Type == Refunded && item.FinalAmount != "" {
		quantity = 0
	}
	amount := whole(0)
	switch {
	case item.FinalAmount != "":
		amount = round(number(item.FinalAmount), 4)
	case item.UnitPrice != "":
		amount = times(round(number(item.UnitPrice), 4), whole(quantity))
	default:
		l.unpriced += quantity
	}
	if quantity < 0 {
		amount.Neg(amount.Abs(amount))
	}
	l.quantity, l.amount = l.quantity+quantity, sum(l.amount, amount)
	if e.At.Before(l.at) {
		l.at = e.At
	}
}

// standsOver settles a conflict: the earlier stands, then the larger quantity, then the larger amount,
// then the shop's currency, then the lower code.
func (l *line) standsOver(other *line) bool {
	return other == nil || cmp.Or(other.at.Compare(l.at), cmp.Compare(l.quantity, other.quantity), l.amount.Cmp(other.amount),
		cmp.Compare(foreign(other.currency), foreign(l.currency))) > 0
}

func (s *Shop) orders(events []Event) []fact {
	withdrawn := map[string]bool{}
	for _, e := range events {
		if e.Type == Cancelled || e.Type == Expired || e.Type == Refunded && len(e.Items) == 0 {
			withdrawn[e.Order] = true
		}
	}

	standing := map[[3]string]*line{}
	for _, l := range lines(events, Ordered) {
		key := [3]string{l.order, l.product, "sale"}
		if l.quantity < 1 {
			key[2] = fmt.Sprint("return at ", l.at.UnixMicro())
		}
		if !withdrawn[l.order] && l.standsOver(standing[key]) {
			standing[key] = l
		}
	}

	refunds, seen := map[[2]string][]*line{}, map[[3]string]bool{}
	for _, l := range lines(events, Refunded) {
		if id := [3]string{l.order, l.id, l.product}; !seen[id] {
			seen[id] = true
			key := [2]string{l.order, l.product}
			refunds[key] = append(refunds[key], l)
		}
	}

	var facts []fact
	segments := orderSegments(events)
	for _, l := range standing {
		counts := Counts{Units: l.quantity, Revenue: round(times(l.amount, s.rate(l.currency, l.at)), 4)}
		if l.quantity >= 1 {
			counts = s.sale(l, refunds[[2]string{l.order, l.product}])
		}
		facts = append(facts, fact{l.at, l.product, counts, segments[l.order]})
	}
	return facts
}

// sale returns what refunds leave of a line. They count at the rates of the line's day.
func (s *Shop) sale(l *line, refunds []*line) Counts {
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
	amount, _ := net.Float64()
	logarithm := round(new(big.Rat).SetFloat64(math.Log10(max(amount, 0)+1)), 6)
	return Counts{Orders: 1, Units: units, Revenue: net, Logs: logarithm}
}
