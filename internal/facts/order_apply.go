package facts

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Limits on one order id. Every event of an order reads and writes all its facts, so without
// them a placeholder id such as 0 would make booking slower and slower.
const (
	MaxOrderLines   = 30_000 // sales, returns, lines of updates and items of refunds and cancels, from all sources
	MaxOrderRefunds = 1000   // and cancels that name items
)

// The reasons for which an order refuses an event.
var (
	errTooManyLines   = overLimit(MaxOrderLines, "lines")
	errTooManyRefunds = overLimit(MaxOrderRefunds, "refunds")
)

func overLimit(limit int, what string) error {
	return &event.Rejection{Field: event.OrderID.String(), Reason: fmt.Sprintf("would have more than %d %s; each order needs an id of its own", limit, what)}
}

// secondCurrency refuses a row that would add up with earlier ones in another currency.
func secondCurrency(row, earlier string) error {
	return &event.Rejection{Field: event.Currency.String(), Reason: fmt.Sprintf(
		"is %s, but an earlier row that this one adds up with has %s", cmp.Or(row, "not given"), cmp.Or(earlier, "none"))}
}

// Apply adds the events of one source, which is of an import or Kafka. Call SetRates and SetFamilies after it.
func (o *Order) Apply(shop Shop, source Source, from Import, events []*event.Event, outcome *Outcome) {
	edit := newOrderEdit(o, shop, source, outcome, linesIn(events))
	for _, e := range events {
		isNew, err := edit.add(e, from)
		if err != nil {
			outcome.Refused = append(outcome.Refused, Refusal{e, err})
			continue
		}
		edit.noteSegment(e)
		if !isNew {
			outcome.Duplicates++
		}
	}
	sortByProduct(o.lines)
	slices.SortFunc(o.segments, edit.compareSegments)
}

// orderEdit indexes an order while events are added, so that each costs the same however large the order is.
type orderEdit struct {
	*Order
	source  Source
	shop    Shop
	outcome *Outcome

	size            int // in lines, as MaxOrderLines counts them
	lineIndex       lineIndex
	refundsByKey    map[refundKey][]int
	lineUpdatesByID map[string][]int
	lineCurrencies  map[string]bool // of the line updates
}

func newOrderEdit(o *Order, shop Shop, source Source, outcome *Outcome, newLines int) *orderEdit {
	o.lines = slices.Grow(o.lines, newLines)
	edit := &orderEdit{
		Order: o, source: source, shop: shop, outcome: outcome,
		size:         len(o.lines) + len(o.lineUpdates),
		lineIndex:    newLineIndex(o.lines, newLines),
		refundsByKey: map[refundKey][]int{}, lineUpdatesByID: map[string][]int{}, lineCurrencies: map[string]bool{},
	}
	for i, r := range o.refunds {
		edit.size += len(r.items)
		edit.refundsByKey[r.editKey()] = append(edit.refundsByKey[r.editKey()], i)
	}
	for i, u := range o.lineUpdates {
		edit.lineUpdatesByID[u.id] = append(edit.lineUpdatesByID[u.id], i)
		edit.lineCurrencies[u.currency] = true
	}
	for _, u := range o.updates {
		edit.size += len(u.goods)
	}
	return edit
}

// add takes one event, and reports whether it was more than a repeat. After an error the order is unchanged.
func (edit *orderEdit) add(e *event.Event, from Import) (isNew bool, err error) {
	switch e.Kind {
	case event.IsOrder:
		isNew, err = edit.addLines(e)
		if err == nil && from.Replaces {
			isNew = edit.addReplacement(e, from) || isNew
		}
		return isNew, err
	case event.IsOrderUpdate:
		return edit.addUpdate(e)
	case event.IsLineUpdate:
		return edit.addLineUpdate(e)
	case event.IsCancel:
		if len(e.Items) == 0 {
			return edit.addCancel(e), nil
		}
		return edit.addRefund(e)
	case event.IsRefund:
		return edit.addRefund(e)
	case event.IsSignal, event.IsLike, event.IsUpdate:
	}
	return false, fmt.Errorf("%s is not an event of an order", e.Type)
}

// grow adds to the order's size, unless that would pass MaxOrderLines.
func (edit *orderEdit) grow(lines int) error {
	if lines > 0 && edit.size+lines > MaxOrderLines {
		return errTooManyLines
	}
	edit.size += lines
	return nil
}

func (edit *orderEdit) goodsOf(item event.Item) goods {
	return goods{edit.shop.Products[item.ProductID], item.Quantity, item.Amount.Wide()}
}

// currencyOf returns the currency of e's lines as it is stored.
func (edit *orderEdit) currencyOf(e *event.Event) string {
	if e.Currency == edit.shop.Currency {
		return ""
	}
	return e.Currency
}

// otherCurrency is secondCurrency for currencies as lines store them.
func (edit *orderEdit) otherCurrency(added, earlier string) error {
	return secondCurrency(cmp.Or(added, edit.shop.Currency), cmp.Or(earlier, edit.shop.Currency))
}

// addReplacement notes that e's file replaces the order's earlier sales, and reports whether it does.
// A file that has only returns of the order replaces nothing.
func (edit *orderEdit) addReplacement(e *event.Event, from Import) bool {
	sells := slices.ContainsFunc(e.Items, func(item event.Item) bool { return item.Quantity >= 0 })
	if added := (replacement{edit.source, from.First}); sells && !slices.Contains(edit.replacing, added) {
		edit.replacing = append(edit.replacing, added)
	}
	return sells
}

// addCancel takes a cancel of the whole order.
func (edit *orderEdit) addCancel(e *event.Event) (isNew bool) {
	added := cancel{edit.source, e.At.UnixNano()}
	switch own := slices.IndexFunc(edit.cancels, func(c cancel) bool { return c.source == added.source }); {
	case own < 0:
		edit.cancels = append(edit.cancels, added)
		return len(edit.cancels) == 1
	case edit.cancels[own].at != unknownTime:
		edit.cancels[own].at = max(edit.cancels[own].at, added.at)
	}
	return false
}

// noteSegment keeps the earliest segment that the source names.
func (edit *orderEdit) noteSegment(e *event.Event) {
	named := namedSegment{edit.source, e.At.UnixNano(), edit.shop.Segments.Number(e.Segment)}
	if named.combination == ranking.WholeShop {
		return
	}
	switch own := slices.IndexFunc(edit.segments, func(s namedSegment) bool { return s.source == named.source }); {
	case own < 0:
		edit.segments = append(edit.segments, named)
	case edit.compareSegments(named, edit.segments[own]) < 0:
		edit.segments[own] = named
	}
}

func (edit *orderEdit) compareSegments(a, b namedSegment) int {
	return cmp.Or(cmp.Compare(a.at, b.at), edit.shop.Segments.Compare(a.combination, b.combination), cmp.Compare(a.source, b.source))
}
