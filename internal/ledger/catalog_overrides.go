package ledger

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Override is what one segment shows of a product in place of the whole shop's. An empty field is the whole shop's.
type Override struct {
	Name     string `json:"name,omitempty"`
	Price    string `json:"price,omitempty"`
	Currency string `json:"currency,omitempty"`
	URL      string `json:"url,omitempty"`
	ImageURL string `json:"imageUrl,omitempty"`
}

// Availability says whether a product is shown and in stock in one segment. If neither
// flag of a pair is set, the whole shop's value applies. It is stored in the low bits, under the combination.
type Availability uint8

// The flags of an Availability.
const (
	Hidden Availability = 1 << iota
	Shown
	OutOfStock
	InStock
	availabilityBits = iota
)

// SegmentAvailability is one element of products.availability.
type SegmentAvailability int32

// Split returns its two parts.
func (s SegmentAvailability) Split() (ranking.Combination, Availability) {
	return ranking.Combination(s >> availabilityBits), Availability(s & (1<<availabilityBits - 1))
}

// encodeOverrides returns the columns by_segment and availability as text.
func encodeOverrides(segments map[ranking.Combination]facts.Fields) (bySegment, availability string) {
	if len(segments) == 0 {
		return "", ""
	}
	either := func(text string, ifTrue, ifFalse Availability) Availability {
		return map[string]Availability{"true": ifTrue, "false": ifFalse}[text]
	}
	overrides := map[ranking.Combination]Override{}
	var flags []string
	for _, combination := range slices.Sorted(maps.Keys(segments)) {
		f := segments[combination]
		if own := (Override{f[facts.Name], f[facts.Price], f[facts.Currency], f[facts.URL], f[facts.ImageURL]}); own != (Override{}) {
			overrides[combination] = own
		}
		if own := either(f[facts.Hidden], Hidden, Shown) | either(f[facts.InStock], InStock, OutOfStock); own != 0 {
			flags = append(flags, strconv.Itoa(int(combination)<<availabilityBits|int(own)))
		}
	}
	encoded, _ := json.Marshal(overrides) // it holds only texts
	return string(encoded), strings.Join(flags, ",")
}
