package facts

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
)

// Limits on one order id. Every event of an order reads and writes all its facts, so without
// them a placeholder id such as 0 would make booking slower and slower.
const (
	MaxOrderLines   = 30_000 // sales, returns and the items of refunds, from all sources
	MaxOrderRefunds = 1000
)

// The reasons for which an order refuses an event.
var (
	errTooManyLines   = overLimit(MaxOrderLines, "lines")
	errTooManyRefunds = overLimit(MaxOrderRefunds, "refunds")
)

func overLimit(limit int, what string) error {
	return &event.Rejection{Field: event.OrderID.String(), Reason: fmt.Sprintf("would have more than %d %s; each order needs an id of its own", limit, what)}
}

// Outcome says what became of some events.
type Outcome struct {
	Duplicates int
	Conflicts  int // order lines that arrived again, and differed
	Refused    []Refusal
}

// Refusal is an event that changed nothing, and why.
type Refusal struct {
	Event  *event.Event
	Reason error
}

// Apply adds one source's orders, cancels and refunds. numbers must hold each product that they name.
func (o *Order) Apply(source Source, events []*event.Event, numbers map[string]cells.Product, outcome *Outcome) {
	edit := newOrderEdit(o, source, numbers, outcome)
	for _, e := range events {
		var (
			isNew bool
			err   error
		)
		switch e.Type {
		case event.Cancelled:
			isNew = edit.cancel()
		case event.Refunded:
			isNew, err = edit.addRefund(e)
		default:
			isNew, err = edit.addLines(e)
		}
		if err != nil {
			outcome.Refused = append(outcome.Refused, Refusal{e, err})
		} else if !isNew {
			outcome.Duplicates++
		}
	}
	slices.SortStableFunc(o.lines, func(a, b line) int { return cmp.Compare(a.product, b.product) })
}

// orderEdit indexes an order while events are added, so that each costs the same however large the order is.
type orderEdit struct {
	*Order
	source  Source
	numbers map[string]cells.Product
	outcome *Outcome

	size        int
	linesByKey  map[lineKey][]int
	refundsByID map[string][]int
}

// lineKey is shared by the lines that can repeat each other or add up.
type lineKey struct {
	product  cells.Product
	returnAt int64 // of a return that came as a message; a product can have any number of those
}

func (l line) key() lineKey {
	if l.rows || l.isSale() {
		return lineKey{product: l.product}
	}
	return lineKey{l.product, l.at}
}

func newOrderEdit(o *Order, source Source, numbers map[string]cells.Product, outcome *Outcome) *orderEdit {
	edit := &orderEdit{Order: o, source: source, numbers: numbers, outcome: outcome, size: len(o.lines), linesByKey: map[lineKey][]int{}, refundsByID: map[string][]int{}}
	for i, l := range o.lines {
		edit.linesByKey[l.key()] = append(edit.linesByKey[l.key()], i)
	}
	for i, r := range o.refunds {
		edit.size, edit.refundsByID[r.id] = edit.size+len(r.items), append(edit.refundsByID[r.id], i)
	}
	return edit
}

func (edit *orderEdit) cancel() (isNew bool) {
	isNew = len(edit.cancels) == 0
	if !slices.Contains(edit.cancels, edit.source) {
		edit.cancels = append(edit.cancels, edit.source)
	}
	return isNew
}

// addLines adds all the items of an order event, or none.
func (edit *orderEdit) addLines(e *event.Event) (isNew bool, err error) {
	lineOf := func(item event.Item) line {
		return line{edit.source, e.Row, edit.numbers[item.ProductID], e.At.UnixNano(), item.Quantity, item.Amount.Wide()}
	}
	if room := max(MaxOrderLines-edit.size, 0); len(e.Items) > room {
		for _, item := range e.Items {
			if edit.ownLine(lineOf(item)) == nil {
				room--
			}
		}
		if room < 0 {
			return false, errTooManyLines
		}
	}
	for _, item := range e.Items {
		isNew = edit.addLine(lineOf(item)) || isNew
	}
	return isNew, nil
}

// ownLine returns the line from the same source that added replaces or adds to, or nil.
func (edit *orderEdit) ownLine(added line) *line {
	return edit.findLine(added.key(), func(l *line) bool { return l.source == added.source && l.rows == added.rows })
}

func (edit *orderEdit) findLine(key lineKey, matches func(*line) bool) *line {
	for _, i := range edit.linesByKey[key] {
		if matches(&edit.lines[i]) {
			return &edit.lines[i]
		}
	}
	return nil
}

// addLine reports whether added was more than a repeat.
func (edit *orderEdit) addLine(added line) (isNew bool) {
	key, own := added.key(), edit.ownLine(added)
	if own != nil && added.rows {
		own.at, own.quantity, own.amount = min(own.at, added.at), own.quantity+added.quantity, own.amount.Add(added.amount)
		return edit.findLine(key, func(l *line) bool { return l != own && l.repeats(*own) }) == nil
	}

	earlier := edit.findLine(key, func(l *line) bool { return l.repeats(added) })
	if earlier != nil && !added.rows && earlier.compare(added) != 0 {
		edit.outcome.Conflicts++
	}
	if own == nil {
		edit.size, edit.linesByKey[key] = edit.size+1, append(edit.linesByKey[key], len(edit.lines))
		edit.lines = append(edit.lines, added)
	} else if added.compare(*own) < 0 {
		*own = added
	}
	return earlier == nil
}

// addRefund reports whether the refund was more than a repeat.
func (edit *orderEdit) addRefund(e *event.Event) (isNew bool, err error) {
	added, sameID := newRefund(edit.source, e, edit.numbers), edit.refundsByID[e.ID]
	var own *refund
	for _, i := range sameID {
		if r := &edit.refunds[i]; r.source == added.source && r.rows == added.rows {
			own = r
		}
	}
	growth := len(added.items)
	if own != nil && !added.rows {
		if added.compare(*own) >= 0 {
			return false, nil
		}
		growth -= len(own.items)
	}

	switch {
	case growth > 0 && edit.size+growth > MaxOrderLines:
		return false, errTooManyLines
	case own == nil && len(edit.refunds) >= MaxOrderRefunds:
		return false, errTooManyRefunds
	case own == nil:
		edit.refundsByID[e.ID], edit.refunds = append(sameID, len(edit.refunds)), append(edit.refunds, added)
	case added.rows:
		own.addRow(added)
	default:
		*own = added
	}
	edit.size += growth
	return len(sameID) == 0 || len(sameID) == 1 && own != nil && added.rows, nil
}
