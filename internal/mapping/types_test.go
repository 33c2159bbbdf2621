package mapping_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

func TestAShopsOwnTypeIsMappedAsAViewIs(t *testing.T) {
	shop := event.Shop{Signals: append(slices.Clone(ranking.BuiltInSignals), ranking.Signal{Name: "share", EventType: "PRODUCT_SHARED"})}
	written, err := mapping.Parse([]byte("extends: ga4\ntypes: {share: PRODUCT_SHARED}\nfields: {segment.market: params.market, segment.channel: {value: ''}}"))
	if err != nil {
		t.Fatal(err)
	}
	typed, err := preset(t, "ga4").With(mapping.Shorthand{Type: "PRODUCT_SHARED", Segment: []string{"market:de", "channel:shop"}})
	if err != nil {
		t.Fatal(err)
	}
	for segment, m := range map[string]*mapping.Mapping{"market:fr": written, "channel:shop, market:de": typed} {
		if err := m.CheckTypes(new(event.Shop)); err == nil || !strings.Contains(err.Error(), `"PRODUCT_SHARED" is unknown`) {
			t.Errorf("before the signal is added: %v", err)
		}
		if err := m.CheckTypes(&shop); err != nil {
			t.Error(err)
		}
		var got []string
		own := event.Rules{Calendar: rules.Calendar, Now: now, Shop: shop}
		m.NewReader().ReadJSON(`{"client_id":"c","events":[{"name":"share","params":{"market":"fr","items":[{"item_id":"a"},{"item_id":"b"}]}}]}`, nil, func(d *event.Draft, err error) {
			if err != nil {
				t.Fatal(err)
			}
			e, err := own.Check(d, now)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, string(e.Type)+" "+e.ProductID+" "+e.Segment.String())
		})
		if diff := cmp.Diff([]string{"PRODUCT_SHARED a " + segment, "PRODUCT_SHARED b " + segment}, got); diff != "" {
			t.Error(diff)
		}
	}
}
