package mapping_test

import (
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/mapping"
)

// Imports store the fingerprint. If it changes, a file that was imported is refused as read with another mapping.
func TestFingerprintsStayAsTheyAreStored(t *testing.T) {
	check := func(name string, base *mapping.Mapping, flags mapping.Shorthand, want string) {
		if m, err := base.With(flags); err != nil {
			t.Error(err)
		} else if !strings.HasPrefix(m.Fingerprint(), want) {
			t.Errorf("%s has the fingerprint %s, not %s: put what is new under additions", name, m.Fingerprint(), want)
		}
	}
	for name, want := range map[string]string{
		"cloudevents": "00f8cba03aaa865b", "debezium-outbox": "91763c3cdabaac38", "ga4": "74148ee5cac33207",
		"segment": "2a2e268b101a4550", "segment-sku": "3ea9c66eb55610ee",
		"shopify-orders": "15be0d14324a132e", "shopify-products": "752d303b429a830f", "woocommerce-products": "27f7cfb5b115b16b",
	} {
		check(name, preset(t, name), mapping.Shorthand{}, want)
	}
	check("flags alone", nil, mapping.Shorthand{Type: "ORDER_CREATED", Columns: map[string]string{"productId": "SKU"}}, "c9437758db335470")
}
