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
}

// lines adds up, by message and product, the items of the events of one type.
func lines(events []Event, eventType string) []*line {
	var all []*line
	byKey := map[[3]string]*line{}
	for i, e := range events {
		if e.Type != eventType {
			continue
		}
		order, message := e.Order, fmt.Sprint("message ", i)
		switch {
		case order == "":
			order = "\x00" + message
		case e.Row && e.Type == Refunded:
			message = fmt.Sprintf("file %q %q", e.Source, e.ID)
		case e.Row:
			message = "file " + e.Source
		}
		for _, item := range e.Items {
			key := [3]string{message, order, item.Product}
			if byKey[key] == nil {
				byKey[key] = &line{order: order, product: item.Product, id: e.ID, at: e.At}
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

// standsOver settles a conflict: the earlier stands, then the larger quantity, then the larger amount.
func (l *line) standsOver(other *line) bool {
	return other == nil || cmp.Or(other.at.Compare(l.at), cmp.Compare(l.quantity, other.quantity), l.amount.Cmp(other.amount)) > 0
}

func orders(events []Event) []fact {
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

	refunds, seen := map[[2]string]line{}, map[[3]string]bool{}
	for _, l := range lines(events, Refunded) {
		if id := [3]string{l.order, l.id, l.product}; !seen[id] {
			seen[id] = true
			key := [2]string{l.order, l.product}
			old := refunds[key]
			refunds[key] = line{quantity: old.quantity + l.quantity, unpriced: old.unpriced + l.unpriced, amount: sum(old.amount, l.amount)}
		}
	}

	var facts []fact
	for _, l := range standing {
		refund := refunds[[2]string{l.order, l.product}]
		if l.quantity < 1 {
			facts = append(facts, fact{l.at, l.product, Counts{Units: l.quantity, Revenue: l.amount}})
		} else if refund.quantity < l.quantity {
			facts = append(facts, fact{l.at, l.product, sale(l, refund)})
		}
	}
	return facts
}

func sale(l *line, refund line) Counts {
	net := l.amount
	if net.Sign() > 0 {
		share := round(times(net, big.NewRat(refund.unpriced, l.quantity)), 4)
		if net = minus(net, sum(refund.amount, share)); net.Sign() < 0 {
			net = whole(0)
		}
	}
	amount, _ := net.Float64()
	logarithm := round(new(big.Rat).SetFloat64(math.Log10(max(amount, 0)+1)), 6)
	return Counts{Orders: 1, Units: l.quantity - refund.quantity, Revenue: net, Logs: logarithm}
}
