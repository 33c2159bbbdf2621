package importer

import (
	"github.com/shelfrank/shelfrank/internal/sheet"
)

// findings are what a file's records have shown, beside the events themselves.
type findings struct {
	Tally
	clues sheet.Spelling
	// What tells whether the rows of its orders must be gathered, and how many they are.
	orderIDs        idSet // only in an import of several files
	orderLines      int
	emptyQuantities bool
	// The first values that read two ways, and were left out.
	ambiguousDate, ambiguousNumber *Rejection
	ambiguousComma                 bool
	// While the shop has no currency: the first that is named, and whether there are others.
	currency      string
	currencyLine  int
	twoCurrencies bool
}

func (f *findings) add(other *findings) {
	f.Tally.add(&other.Tally)
	f.orderIDs = append(f.orderIDs, other.orderIDs...)
	f.orderLines, f.emptyQuantities = f.orderLines+other.orderLines, f.emptyQuantities || other.emptyQuantities
	f.clues.Add(other.clues)
	f.ambiguousDate, f.ambiguousNumber = earlier(f.ambiguousDate, other.ambiguousDate), earlier(f.ambiguousNumber, other.ambiguousNumber)
	f.ambiguousComma, f.twoCurrencies = f.ambiguousComma || other.ambiguousComma, f.twoCurrencies || other.twoCurrencies
	f.noteCurrency(other.currency, other.currencyLine)
}

func (f *findings) noteCurrency(currency string, line int) {
	if currency == "" {
		return
	}
	f.twoCurrencies = f.twoCurrencies || f.currency != "" && f.currency != currency
	if f.currency == "" || line < f.currencyLine {
		f.currency, f.currencyLine = currency, line
	}
}

func earlier(a, b *Rejection) *Rejection {
	if a == nil || b != nil && b.Line < a.Line {
		return b
	}
	return a
}
