package ranking

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Signal is one kind of thing that shoppers do, which is counted and can be weighted.
type Signal struct {
	Name      string `json:"name"`
	EventType string `json:"eventType"`
	Own       bool   `json:"own"` // the shop has added it

	DefaultWeight Decimal `json:"-"`
	// Core signals share one series, in which each has its Counter. Any other is counted as a view
	// is, in a series of its own, whose Number the ledger gives out.
	Core    bool         `json:"-"`
	Counter Counter      `json:"-"`
	Number  SignalNumber `json:"-"`
}

// BuiltInSignals are those of every shop. Events, weights, boards, exports and views all follow this table.
var BuiltInSignals = Signals{
	{Name: "view", EventType: "PRODUCT_VIEWED", DefaultWeight: 1000, Core: true, Counter: Views},
	{Name: "like", EventType: "PRODUCT_LIKED", DefaultWeight: 2000, Core: true, Counter: Likes},
	{Name: "order", EventType: "ORDER_CREATED", DefaultWeight: 7000, Core: true, Counter: Orders},
	{Name: "cart", EventType: "PRODUCT_CARTED"},
}

// MaxOwnSignals is how many signals a shop can add.
const MaxOwnSignals = 16

// SignalNumber says in which series a signal is counted.
type SignalNumber uint8

// The series that every shop has.
const (
	// CoreSignals is shared by views, likes and orders.
	CoreSignals SignalNumber = 0
	// FamilyCorrection holds what has to be added to those so that an order counts once for a
	// parent, however many of its variants it holds. A board that ranks variants apart leaves it out.
	FamilyCorrection SignalNumber = 255
)

// Signals are those of one shop, the built-in ones first.
type Signals []Signal

// OfEventType returns the signal that an event type adds 1 to, in the way of a view.
func (signals Signals) OfEventType(eventType string) (*Signal, bool) {
	for i := range signals {
		if s := &signals[i]; s.Counter == Views && s.EventType == eventType {
			return s, true
		}
	}
	return nil, false
}

// NonCore returns the signals beyond views, likes and orders.
func (signals Signals) NonCore() Signals {
	return slices.DeleteFunc(slices.Clone(signals), func(s Signal) bool { return s.Core })
}

// Numbers returns the numbers of the signals' series.
func (signals Signals) Numbers() []SignalNumber {
	numbers := []SignalNumber{CoreSignals, FamilyCorrection}
	for _, s := range signals {
		if !s.Core {
			numbers = append(numbers, s.Number)
		}
	}
	return numbers
}

var signalName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,31}$`)

// reservedNames are those of other weights and of the columns that stand beside a signal's.
var reservedNames = strings.Fields(`amount carryover views likes orders units revenue carriedover score rank previousrank presentrank presentscore
	productid productname brandname price currency url imageurl instock hidden blocked attributes filled`)

// CheckNew returns why the shop cannot add a signal with that name and event type, or nil.
func (signals Signals) CheckNew(name, eventType string) error {
	own := 0
	for _, s := range signals {
		if normalName(s.Name) == normalName(name) || s.EventType == eventType {
			return fmt.Errorf("the signal %s already counts %s", s.Name, s.EventType)
		}
		if s.Own {
			own++
		}
	}
	switch {
	case !signalName.MatchString(name):
		return fmt.Errorf("a signal's name is up to 32 lower-case letters, digits, dashes and underscores, and starts with a letter; %q is not", name)
	case slices.Contains(reservedNames, normalName(name)):
		return fmt.Errorf("%s is the name of a weight or a column; choose another", name)
	case own >= MaxOwnSignals:
		return fmt.Errorf("a shop can add %d signals; remove one first", MaxOwnSignals)
	}
	return nil
}

// normalName lets carryOver and carry-over be one name.
func normalName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "")) }
