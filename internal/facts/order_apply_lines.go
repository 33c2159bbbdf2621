package facts

import (
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
)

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

// lineIndex chains the lines that share a key, from the last to the first. A slice for each key would
// cost an allocation for each line. Lines are numbered from 1, so that 0 ends a chain.
type lineIndex struct {
	last     map[lineKey]int32
	previous []int32
}

func newLineIndex(lines []line, room int) lineIndex {
	size := len(lines) + room
	index := lineIndex{make(map[lineKey]int32, size), make([]int32, 0, size)}
	for _, l := range lines {
		index.add(l.key())
	}
	return index
}

// add notes the key of the next line.
func (index *lineIndex) add(key lineKey) {
	index.previous = append(index.previous, index.last[key])
	index.last[key] = int32(len(index.previous))
}

// linesIn returns how many lines some events can add to an order.
func linesIn(events []*event.Event) (lines int) {
	for _, e := range events {
		if e.Kind == event.IsOrder {
			lines += len(e.Items)
		}
	}
	return min(lines, MaxOrderLines)
}

// sortByProduct is a stable sort. It sorts small keys and moves each line once, which is faster than swapping lines.
func sortByProduct(lines []line) {
	keys := make([]uint64, 0, 64)
	for i := range lines {
		keys = append(keys, uint64(lines[i].product)<<32|uint64(i))
	}
	if slices.IsSorted(keys) {
		return
	}
	slices.Sort(keys)
	unsorted := append(make([]line, 0, 64), lines...)
	for i, key := range keys {
		lines[i] = unsorted[uint32(key)]
	}
}

// addLines adds all the items of an ORDER_CREATED, or none.
func (edit *orderEdit) addLines(e *event.Event) (isNew bool, err error) {
	added := line{source: edit.source, rows: e.Row, at: e.At.UnixNano(), currency: edit.currencyOf(e)}
	if room := max(MaxOrderLines-edit.size, 0); len(e.Items) > room {
		for _, item := range e.Items {
			added.goods = edit.goodsOf(item)
			if edit.ownLine(&added) == nil {
				room--
			}
		}
		if room < 0 {
			return false, errTooManyLines
		}
	}
	for _, item := range e.Items {
		added.goods = edit.goodsOf(item)
		own := edit.ownLine(&added)
		switch {
		case own == nil || !e.Row:
			isNew = edit.addLine(&added, own) || isNew
		case own.currency != added.currency: // a row has one item, so nothing has been added yet
			return false, edit.otherCurrency(added.currency, own.currency)
		default:
			isNew = edit.addRow(&added, own)
		}
	}
	return isNew, nil
}

// ownLine returns the line from the same source that added replaces or adds to, or nil.
func (edit *orderEdit) ownLine(added *line) *line {
	return edit.findLine(added.key(), func(l *line) bool { return l.source == added.source && l.rows == added.rows })
}

// findLine returns the first line with a key that matches, or nil.
func (edit *orderEdit) findLine(key lineKey, matches func(*line) bool) (first *line) {
	for n := edit.lineIndex.last[key]; n > 0; n = edit.lineIndex.previous[n-1] {
		if l := &edit.lines[n-1]; matches(l) {
			first = l
		}
	}
	return first
}

// addRow adds a further row of a file to that file's line, and reports whether no other source has the line too.
func (edit *orderEdit) addRow(row, own *line) (isNew bool) {
	own.at = min(own.at, row.at)
	own.quantity += row.quantity
	own.amount = own.amount.Add(row.amount)
	return edit.findLine(row.key(), func(l *line) bool { return l != own && l.repeats(*own) }) == nil
}

// addLine adds a source's line, or keeps the one that counts if the source has its own already.
// It reports whether added was more than a repeat.
func (edit *orderEdit) addLine(added, own *line) (isNew bool) {
	earlier := edit.findLine(added.key(), func(l *line) bool { return l.repeats(*added) })
	if earlier != nil && !added.rows && earlier.compare(*added) != 0 {
		edit.outcome.Conflicts++
	}
	if own == nil {
		edit.size++
		edit.lineIndex.add(added.key())
		edit.lines = append(edit.lines, *added)
	} else if added.compare(*own) < 0 {
		*own = *added
	}
	return earlier == nil
}
