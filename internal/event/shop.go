package event

import (
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Shop is what the rules need to know of one shop. The zero Shop has the built-in signals, and takes any currency.
type Shop struct {
	Signals  ranking.Signals
	Currency string   // empty while no setting or event has named one
	Rated    []string // the other currencies that have a rate
}

// KindOf returns how events of a type are counted, or an *UnknownType.
func (s *Shop) KindOf(eventType string) (Kind, error) {
	signals := s.Signals
	if signals == nil {
		signals = ranking.BuiltInSignals
	}
	if _, isSignal := signals.OfEventType(eventType); isSignal {
		return IsSignal, nil
	}
	if kind, known := kinds[Type(eventType)]; known {
		return kind, nil
	}
	return 0, &UnknownType{eventType}
}

// BookedCurrency returns the currency of e if it has to be the shop's or have a rate, and else "".
// A view and a cancel without amounts count no money, and a segment's price is only shown.
func (e *Event) BookedCurrency() string {
	switch {
	case e.Kind == IsCancel && !slices.ContainsFunc(e.Items, func(item Item) bool { return item.Amount != 0 }):
	case e.Kind.OfOrder(), e.Kind == IsUpdate && e.Segment == "":
		return e.Currency
	}
	return ""
}

// NoRateAdvice is in the reason of every event that was rejected because its currency has no rate.
const NoRateAdvice = "shelfrank rates set"

// CheckCurrency returns a *Rejection if the shop cannot book e's currency.
func (s *Shop) CheckCurrency(e *Event) error {
	switch named := e.BookedCurrency(); {
	case named == "" || s.Currency == "" || named == s.Currency:
		return nil
	case e.Kind == IsUpdate:
		return reject(Currency, "is %s, but the shop's is %s: give a price in another currency with the segment that it is for", named, s.Currency)
	case !slices.Contains(s.Rated, named):
		return reject(Currency, "is %s, but the shop's is %s: give it a rate with "+NoRateAdvice+" %[1]s RATE", named, s.Currency)
	}
	return nil
}

// IsCurrency reports whether code is spelled like an ISO 4217 code.
func IsCurrency(code string) bool {
	return len(code) == 3 && !strings.ContainsFunc(code, func(r rune) bool { return r < 'A' || r > 'Z' })
}
