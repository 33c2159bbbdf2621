package facts

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
)

// update is the latest version of the whole order that one source knows of.
type update struct {
	source   Source
	rows     bool
	at       int64
	currency string // empty for the shop's
	goods    []goods
	total    goods // of those, without a product
	// spelling, of rows the lowest, settles a tie. Product numbers could not: they depend on the order of arrival.
	spelling string
}

func (u *update) add(g goods) {
	u.goods, u.total = append(u.goods, g), goods{quantity: u.total.quantity + g.quantity, amount: u.total.amount.Add(g.amount)}
}

// compare puts first the update that counts: the later, then the larger, then the lower bytes.
func (u *update) compare(other *update) int {
	return cmp.Or(cmp.Compare(other.at, u.at), u.total.compareSize(other.total), cmp.Compare(u.spelling, other.spelling), cmp.Compare(u.currency, other.currency))
}

// spell returns the start of some items' text, and a checksum of the rest.
func spell(items []event.Item) string {
	const kept = 40
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprintf("%s %d %d", item.ProductID, item.Quantity, item.Amount)
	}
	slices.Sort(texts)
	text := strings.Join(texts, "\n")
	if len(text) > kept {
		return fmt.Sprintf("%s%08x", text[:kept], crc32.ChecksumIEEE([]byte(text)))
	}
	return text
}

// lineUpdate is the latest version of one row of an order-lines table that one source knows of.
type lineUpdate struct {
	goods
	source    Source
	id        string
	at        int64
	currency  string // empty for the shop's
	productID string // settles a tie
}

// compare puts first the version that counts, by the rule for updates.
func (u *lineUpdate) compare(other *lineUpdate) int {
	return cmp.Or(cmp.Compare(other.at, u.at), u.compareSize(other.goods), cmp.Compare(u.productID, other.productID), cmp.Compare(u.currency, other.currency))
}

// updateTimes are what one source's updates of both kinds have said of time, also those that later ones replaced.
type updateTimes struct {
	source    Source
	placedAt  int64 // the earliest, or 0
	first     int64
	lastWhole int64 // of an ORDER_UPDATED, or 0
}

// earlier takes 0 for no time.
func earlier(a, b int64) int64 {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

func (o *Order) hasPlacedAt() bool {
	return slices.ContainsFunc(o.times, func(t updateTimes) bool { return t.placedAt != 0 })
}

// placedAt returns when an order that has updates counts.
func (o *Order) placedAt(created []line) int64 {
	var placed, sold, updated int64
	for _, t := range o.times {
		placed, updated = earlier(placed, t.placedAt), earlier(updated, t.first)
	}
	for _, l := range created {
		if l.isSale() {
			sold = earlier(sold, l.at)
		}
	}
	return cmp.Or(placed, sold, updated)
}

// isCancelled reports whether the whole order is cancelled, and no later ORDER_UPDATED has reopened it.
func (o *Order) isCancelled() bool {
	var reopened int64
	for _, t := range o.times {
		reopened = max(reopened, t.lastWhole)
	}
	return slices.ContainsFunc(o.cancels, func(c cancel) bool { return cmp.Or(c.at, math.MaxInt64) >= reopened })
}

// updatedLines returns one line for each product that updates give the order, still without a time.
// The rows of an order-lines table outrank versions of the whole order.
func (o *Order) updatedLines() (lines []line, isUpdated bool) {
	if len(o.updates)+len(o.lineUpdates) == 0 {
		return nil, false
	}
	places := map[cells.Product]int{}
	add := func(g goods, at int64, currency string) {
		place, known := places[g.product]
		if !known {
			place, places[g.product], lines = len(lines), len(lines), append(lines, line{goods: goods{product: g.product}})
		}
		l := &lines[place]
		if l.quantity, l.amount, l.updatedAt = l.quantity+g.quantity, l.amount.Add(g.amount), max(l.updatedAt, at); g.quantity != 0 {
			l.currency = max(l.currency, currency)
		}
	}
	if len(o.lineUpdates) == 0 {
		latest := slices.MinFunc(o.updates, func(a, b update) int { return a.compare(&b) })
		for _, g := range latest.goods {
			add(g, latest.at, latest.currency)
		}
		return lines, true
	}
	sorted := slices.Clone(o.lineUpdates)
	slices.SortFunc(sorted, func(a, b lineUpdate) int { return cmp.Or(cmp.Compare(a.id, b.id), a.compare(&b)) })
	for _, u := range slices.CompactFunc(sorted, func(a, b lineUpdate) bool { return a.id == b.id }) {
		add(u.goods, u.at, u.currency)
	}
	return lines, true
}

// noteUpdateTimes reports whether that changed anything.
func (edit *orderEdit) noteUpdateTimes(e *event.Event) (isNew bool) {
	own := slices.IndexFunc(edit.times, func(t updateTimes) bool { return t.source == edit.source })
	if own < 0 {
		own, edit.times = len(edit.times), append(edit.times, updateTimes{source: edit.source})
	}
	t, at := &edit.times[own], e.At.UnixNano()
	before := *t
	if t.first = earlier(t.first, at); !e.PlacedAt.IsZero() {
		t.placedAt = earlier(t.placedAt, e.PlacedAt.UnixNano())
	}
	if e.Kind == event.IsOrderUpdate {
		t.lastWhole = max(t.lastWhole, at)
	}
	return *t != before
}

// addUpdate takes an ORDER_UPDATED. One that names no items leaves the lines as they are.
func (edit *orderEdit) addUpdate(e *event.Event) (isNew bool, err error) {
	if e.Items == nil {
		return edit.noteUpdateTimes(e), nil
	}
	added := update{source: edit.source, rows: e.Row, at: e.At.UnixNano(), currency: edit.currencyOf(e), spelling: spell(e.Items)}
	for _, item := range e.Items {
		added.add(edit.goodsOf(item))
	}
	var own *update
	if at := slices.IndexFunc(edit.updates, func(u update) bool { return u.source == added.source && u.rows == added.rows }); at >= 0 {
		own = &edit.updates[at]
	}
	sameVersion := own != nil && added.rows && own.at == added.at
	isNew = sameVersion || !slices.ContainsFunc(edit.updates, func(u update) bool { return u.compare(&added) == 0 })

	switch growth := len(added.goods); {
	case own != nil && !sameVersion && added.compare(own) >= 0:
	case own != nil && !sameVersion:
		if err = edit.grow(growth - len(own.goods)); err == nil {
			*own = added
		}
	case own == nil:
		if err = edit.grow(growth); err == nil {
			edit.updates = append(edit.updates, added)
		}
	case own.currency != added.currency:
		err = secondCurrency(cmp.Or(added.currency, edit.shop.Currency), cmp.Or(own.currency, edit.shop.Currency))
	default: // a further row
		if err = edit.grow(growth); err == nil {
			own.add(added.goods[0])
			own.spelling = min(own.spelling, added.spelling)
		}
	}
	if err == nil {
		edit.noteUpdateTimes(e)
	}
	return isNew, err
}

// addLineUpdate takes an ORDER_LINE_UPDATED.
func (edit *orderEdit) addLineUpdate(e *event.Event) (isNew bool, err error) {
	added := lineUpdate{edit.goodsOf(e.Items[0]), edit.source, e.LineID, e.At.UnixNano(), edit.currencyOf(e), e.Items[0].ProductID}
	var own *lineUpdate
	isNew = true
	for _, i := range edit.lineUpdatesByID[added.id] {
		if isNew = isNew && added.compare(&edit.lineUpdates[i]) != 0; edit.lineUpdates[i].source == added.source {
			own = &edit.lineUpdates[i]
		}
	}
	if own == nil || added.compare(own) < 0 {
		if other, mixes := edit.currencyBeside(added); mixes {
			return false, secondCurrency(cmp.Or(added.currency, edit.shop.Currency), cmp.Or(other, edit.shop.Currency))
		}
	}
	if own == nil {
		if err := edit.grow(1); err != nil {
			return false, err
		}
		edit.lineUpdatesByID[added.id], edit.lineUpdates = append(edit.lineUpdatesByID[added.id], len(edit.lineUpdates)), append(edit.lineUpdates, added)
	} else if added.compare(own) < 0 {
		*own = added
	}
	edit.lineCurrencies[added.currency] = true
	edit.noteUpdateTimes(e)
	return isNew, nil
}

// currencyBeside returns the currency of another line that added would add up with, if that is not its own.
func (edit *orderEdit) currencyBeside(added lineUpdate) (currency string, mixes bool) {
	if added.quantity == 0 || len(edit.lineCurrencies) == 1 && edit.lineCurrencies[added.currency] {
		return "", false
	}
	for _, u := range edit.lineUpdates {
		if u.product == added.product && u.id != added.id && u.quantity != 0 && u.currency != added.currency {
			return u.currency, true
		}
	}
	return "", false
}
