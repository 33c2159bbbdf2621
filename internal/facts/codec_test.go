package facts_test

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/facts"
)

type sample struct {
	ID, Hex string
	Facts   []struct {
		Attribute facts.Field
		Source    facts.Source
		At        time.Time
		Text      string
	}
}

func releasedSamples(t *testing.T) (orders, products []sample) {
	var file struct{ OrderFacts, CatalogFacts []sample }
	text, err := os.ReadFile("../upgrade/testdata/914ce3b/encodings.json")
	if err := errors.Join(err, json.Unmarshal(text, &file)); err != nil || len(file.OrderFacts) == 0 || len(file.CatalogFacts) == 0 {
		t.Fatalf("read the samples: %v", err)
	}
	return file.OrderFacts, file.CatalogFacts
}

func (s sample) bytes(t *testing.T) []byte {
	bytes, err := hex.DecodeString(s.Hex)
	if err != nil {
		t.Fatal(err)
	}
	return bytes
}

func TestReleasedOrdersKeepTheirBytesAndTheirCounts(t *testing.T) {
	// Product, time, orders, units and revenue. The other samples count for nothing.
	want := map[string]string{
		"plain":        "3 03-10T02:00 1 3 29.7, 10 03-10T02:00 1 1 20, 11 03-10T02:00 1 1 4.9",
		"two-variants": "9 11-10T01:00 1 2 40, 10 11-10T01:00 1 1 20",
		"refunded":     "2 03-11T02:00 1 2 74.5, 9 03-11T02:00 1 3 60",
		"returned":     "3 03-12T04:00 0 -2 -19.8",
		"in-file":      "4 03-12T00:10 1 2 3",
		"in-both":      "1 03-12T00:20 1 1 15",
	}
	orders, _ := releasedSamples(t)
	for _, s := range orders {
		o, err := facts.DecodeOrder(s.bytes(t))
		var got []string
		for c := range o.Counts() {
			got = append(got, fmt.Sprint(c.Product, " ", time.Unix(0, c.At).UTC().Format("01-02T15:04 "), c.Counts.Orders, c.Counts.Units, " ", c.Counts.Revenue.Decimal(4)))
		}
		if err != nil || strings.Join(got, ", ") != want[s.ID] || !slices.Equal(o.Encode().Bytes, s.bytes(t)) {
			t.Errorf("%s counts for %q and is written as %x: %v", s.ID, got, o.Encode().Bytes, err)
		}
	}
}

func TestReleasedProductsKeepTheirBytesAndTheirValues(t *testing.T) {
	_, products := releasedSamples(t)
	for _, s := range products {
		var want facts.Product
		for _, f := range s.Facts {
			want = append(want, facts.Value{Source: f.Source, Key: facts.Key{Field: f.Attribute}, At: f.At.UnixNano(), Text: f.Text})
		}
		if got, err := facts.DecodeProduct(s.bytes(t)); err != nil || !slices.Equal(got, want) || !slices.Equal(want.Encode().Bytes, s.bytes(t)) {
			t.Errorf("%s: got %+v (%v), want %+v", s.ID, got, err, want)
		}
	}
}

func TestCutOrUnknownFactsAreDamaged(t *testing.T) {
	orders, products := releasedSamples(t)
	damage := func(s sample) [][]byte {
		whole := s.bytes(t)
		return [][]byte{whole[:len(whole)-1], append(slices.Clone(whole), 0x7e, 0)}
	}
	for _, s := range orders {
		for _, bytes := range damage(s) {
			if _, err := facts.DecodeOrder(bytes); !errors.Is(err, facts.ErrDamaged) {
				t.Errorf("the order %x: %v", bytes, err)
			}
		}
	}
	for _, s := range products {
		for _, bytes := range damage(s) {
			if _, err := facts.DecodeProduct(bytes); !errors.Is(err, facts.ErrDamaged) {
				t.Errorf("the product %x: %v", bytes, err)
			}
		}
	}
}
