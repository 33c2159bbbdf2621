package facts

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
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
	edit := newOrderEdit(o, shop, source, outcome)
	for _, e := range events {
		var (
			isNew bool
			err   error
		)
		switch e.Kind {
		case event.IsOrder:
			if isNew, err = edit.addLines(e); err == nil && from.Replaces {
				isNew = edit.replace(e, from) || isNew
			}
		case event.IsOrderUpdate:
			isNew, err = edit.addUpdate(e)
		case event.IsLineUpdate:
			isNew, err = edit.addLineUpdate(e)
		case event.IsCancel:
			if len(e.Items) == 0 {
				isNew = edit.cancel(e)
			} else {
				isNew, err = edit.addRefund(e)
			}
		case event.IsRefund:
			isNew, err = edit.addRefund(e)
		case event.IsSignal, event.IsLike, event.IsUpdate:
			err = fmt.Errorf("%s is not an event of an order", e.Type)
		}
		if err != nil {
			outcome.Refused = append(outcome.Refused, Refusal{e, err})
			continue
		}
		if edit.noteSegment(e); !isNew {
			outcome.Duplicates++
		}
	}
	slices.SortStableFunc(o.lines, func(a, b line) int { return cmp.Compare(a.product, b.product) })
	slices.SortFunc(o.segments, edit.compareSegments)
}

// orderEdit indexes an order while events are added, so that each costs the same however large the order is.
type orderEdit struct {
	*Order
	source  Source
	shop    Shop
	outcome *Outcome

	size            int
	linesByKey      map[lineKey][]int
	refundsByKey    map[refundKey][]int
	lineUpdatesByID map[string][]int
	lineCurrencies  map[string]bool // of the line updates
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

func newOrderEdit(o *Order, shop Shop, source Source, outcome *Outcome) *orderEdit {
	edit := &orderEdit{
		Order: o, source: source, shop: shop, outcome: outcome, size: len(o.lines) + len(o.lineUpdates),
		linesByKey: map[lineKey][]int{}, refundsByKey: map[refundKey][]int{}, lineUpdatesByID: map[string][]int{}, lineCurrencies: map[string]bool{},
	}
	for i, l := range o.lines {
		edit.linesByKey[l.key()] = append(edit.linesByKey[l.key()], i)
	}
	for i, r := range o.refunds {
		edit.size, edit.refundsByKey[r.editKey()] = edit.size+len(r.items), append(edit.refundsByKey[r.editKey()], i)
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

// grow makes room for more lines, or says that there is none.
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

// replace reports whether e is more than a return, by which its file then takes the place of those before.
func (edit *orderEdit) replace(e *event.Event, from Import) bool {
	sells := slices.ContainsFunc(e.Items, func(item event.Item) bool { return item.Quantity >= 0 })
	if added := (replacement{edit.source, from.First}); sells && !slices.Contains(edit.replacing, added) {
		edit.replacing = append(edit.replacing, added)
	}
	return sells
}

func (edit *orderEdit) cancel(e *event.Event) (isNew bool) {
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
	switch own := slices.IndexFunc(edit.segments, func(s namedSegment) bool { return s.source == named.source }); {
	case named.combination == ranking.WholeShop:
	case own < 0:
		edit.segments = append(edit.segments, named)
	case edit.compareSegments(named, edit.segments[own]) < 0:
		edit.segments[own] = named
	}
}

func (edit *orderEdit) compareSegments(a, b namedSegment) int {
	return cmp.Or(cmp.Compare(a.at, b.at), edit.shop.Segments.Compare(a.combination, b.combination), cmp.Compare(a.source, b.source))
}

// addLines adds all the items of an order event, or none.
func (edit *orderEdit) addLines(e *event.Event) (isNew bool, err error) {
	lineOf := func(item event.Item) line {
		return line{goods: edit.goodsOf(item), source: edit.source, rows: e.Row, at: e.At.UnixNano(), currency: edit.currencyOf(e)}
	}
	if e.Row {
		added := lineOf(e.Items[0])
		if own := edit.ownLine(added); own != nil && own.currency != added.currency {
			return false, secondCurrency(cmp.Or(added.currency, edit.shop.Currency), cmp.Or(own.currency, edit.shop.Currency))
		}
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
	case own == nil || added.rows:
	case added.compare(*own) >= 0:
		return false, nil
	default:
		growth -= len(own.items)
	}
	if err := edit.grow(growth); err != nil {
		return false, err
	}

	switch {
	case own == nil:
		edit.refundsByKey[key], edit.refunds = append(same, len(edit.refunds)), append(edit.refunds, added)
	case added.rows:
		own.addRow(added)
	default:
		*own = added
	}
	return len(same) == 0 || len(same) == 1 && own != nil && added.rows, nil
}
