package facts

import (
	"slices"

	"github.com/shelfrank/shelfrank/internal/event"
)

// noteUpdateTimes adds e's times to the source's updateTimes, and reports whether that changed them.
func (edit *orderEdit) noteUpdateTimes(e *event.Event) (isNew bool) {
	own := slices.IndexFunc(edit.times, func(t updateTimes) bool { return t.source == edit.source })
	if own < 0 {
		own = len(edit.times)
		edit.times = append(edit.times, updateTimes{source: edit.source})
	}
	t, at := &edit.times[own], e.At.UnixNano()
	before := *t
	t.first = earlier(t.first, at)
	if !e.PlacedAt.IsZero() {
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
	added := update{source: edit.source, rows: e.Row, at: e.At.UnixNano(), currency: edit.currencyOf(e), tieBreaker: tieBreakerOf(e.Items)}
	for _, item := range e.Items {
		added.add(edit.goodsOf(item))
	}
	var own *update
	if at := slices.IndexFunc(edit.updates, func(u update) bool { return u.source == added.source && u.rows == added.rows }); at >= 0 {
		own = &edit.updates[at]
	}
	isFurtherRow := own != nil && added.rows && own.at == added.at
	isNew = isFurtherRow || !slices.ContainsFunc(edit.updates, func(u update) bool { return u.compare(&added) == 0 })

	switch growth := len(added.goods); {
	case own == nil:
		if err = edit.grow(growth); err == nil {
			edit.updates = append(edit.updates, added)
		}
	case isFurtherRow && own.currency != added.currency:
		err = edit.otherCurrency(added.currency, own.currency)
	case isFurtherRow:
		if err = edit.grow(growth); err == nil {
			own.add(added.goods[0])
			own.tieBreaker = min(own.tieBreaker, added.tieBreaker)
		}
	case added.compare(own) < 0:
		if err = edit.grow(growth - len(own.goods)); err == nil {
			*own = added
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
		known := &edit.lineUpdates[i]
		isNew = isNew && added.compare(known) != 0
		if known.source == added.source {
			own = known
		}
	}
	if own == nil || added.compare(own) < 0 {
		if other, mixes := edit.currencyBeside(added); mixes {
			return false, edit.otherCurrency(added.currency, other)
		}
	}
	if own == nil {
		if err := edit.grow(1); err != nil {
			return false, err
		}
		edit.lineUpdatesByID[added.id] = append(edit.lineUpdatesByID[added.id], len(edit.lineUpdates))
		edit.lineUpdates = append(edit.lineUpdates, added)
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
