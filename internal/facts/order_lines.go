package facts

import (
	"cmp"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// currentLines returns one line for each sale and each return of the order's current version. The caller must not change them.
func (o *Order) currentLines() []line {
	created := distinct(o.notReplaced())
	updated, isUpdated := o.updatedLines()
	if !isUpdated && !o.hasPlacedAt() {
		return created
	}
	var lines []line
	for _, l := range created {
		if !l.isSale() {
			lines = append(lines, l)
		} else if !isUpdated {
			updated = append(updated, l)
		}
	}
	placed := o.placedAt(created)
	for _, l := range updated {
		l.at = placed
		if l.quantity != 0 {
			lines = append(lines, l)
		}
	}
	return lines
}

// notReplaced returns the created lines without the sales that a file imported with --replace has taken the place of.
func (o *Order) notReplaced() []line {
	if len(o.replacing) == 0 {
		return o.lines
	}
	last := slices.MaxFunc(o.replacing, func(a, b replacement) int { return cmp.Compare(a.source, b.source) })
	lastFile := map[cells.Product]Source{} // to sell each product, up to the end of that import
	for _, l := range o.lines {
		if l.source <= last.source && l.isSale() {
			lastFile[l.product] = max(lastFile[l.product], l.source)
		}
	}
	return slices.DeleteFunc(slices.Clone(o.lines), func(l line) bool {
		return l.isSale() && l.source < max(last.firstOfImport, lastFile[l.product])
	})
}

// distinct returns, of lines that are sorted by product, one for each sale and each return, whichever sources repeated it.
func distinct(lines []line) []line {
	repeated := false
	for i := 1; i < len(lines) && !repeated; i++ {
		repeated = lines[i].product == lines[i-1].product
	}
	if !repeated {
		return lines
	}
	lines = slices.Clone(lines)
	slices.SortFunc(lines, func(a, b line) int {
		return cmp.Or(cmp.Compare(a.product, b.product), cmp.Compare(varint.Flag(a.isSale()), varint.Flag(b.isSale())), a.compare(b))
	})
	return slices.CompactFunc(lines, func(a, b line) bool { return a.product == b.product && a.repeats(b) })
}

// Sale is one product of an order, as a file gave it.
type Sale struct {
	Source   Source
	Product  cells.Product
	At       int64 // Unix nanoseconds
	Quantity int64
	Amount   ranking.Int128
	Currency string // empty for the shop's
}

// SalesInFiles returns the order's sales that came from files: of each product, the one that would count without Kafka.
func (o *Order) SalesInFiles() (sales []Sale) {
	inFiles := slices.DeleteFunc(slices.Clone(o.notReplaced()), func(l line) bool { return l.source == Kafka || !l.isSale() })
	for _, l := range distinct(inFiles) {
		sales = append(sales, Sale{l.source, l.product, l.at, l.quantity, l.amount, l.currency})
	}
	return sales
}
