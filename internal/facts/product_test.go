package facts_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

func update(day int, fields string) sourcedEvent {
	return parse(day, event.Updated, `"productId":"A",`+fields)
}

// bookProduct takes each file for an import of its own, and stores the product after each batch.
func bookProduct(t *testing.T, batchSize int, updates ...sourcedEvent) (p facts.Product, outcome facts.Outcome) {
	t.Helper()
	batches(updates, batchSize, func(source facts.Source, batch []*event.Event) {
		p = p.Apply(facts.ValuesOf(shop, source, batch, &outcome), facts.Import{First: source, Last: source})
		if read, err := facts.DecodeProduct(p.Encode().Bytes); err != nil || !slices.Equal(read, p) {
			t.Errorf("%+v was read back as %+v: %v", p, read, err)
		}
	})
	return p, outcome
}

// places holds fields by segment. The empty one is the whole shop.
type places map[ranking.Segment]facts.Fields

func inForce(p facts.Product) places {
	whole, segments := p.Fields()
	all := places{"": whole}
	for combination, own := range segments {
		all[shop.Segments.Kept(combination)] = own
	}
	return all
}

func TestWhichCatalogValuesAreInForce(t *testing.T) {
	hat := update(1, `"productName":"Hat","price":5`)
	for name, c := range map[string]struct {
		updates []sourcedEvent
		want    places
	}{
		"the latest of each field":     {[]sourcedEvent{hat, update(0, `"price":4,"brandName":"Acme"`)}, places{"": {facts.Name: "Hat", facts.Price: "5", facts.Brand: "Acme"}}},
		"at equal times, the last one": {[]sourcedEvent{hat, update(1, `"price":4`)}, places{"": {facts.Name: "Hat", facts.Price: "4"}}},
		"null clears":                  {[]sourcedEvent{hat, update(2, `"price":null`)}, places{"": {facts.Name: "Hat"}}},
		"a segment's own, but not its brand": {
			[]sourcedEvent{hat, update(0, `"segment":{"market":"de"},"price":6,"currency":"EUR","inStock":false,"brandName":"Acme"`)},
			places{"": {facts.Name: "Hat", facts.Price: "5", facts.Brand: "Acme"}, "market:de": {facts.Price: "6", facts.Currency: "EUR", facts.InStock: "false"}},
		},
		"null gives the whole shop's back": {
			[]sourcedEvent{hat, update(1, `"price":6`).in("market:de"), update(2, `"price":null`).in("market:de")},
			places{"": {facts.Name: "Hat", facts.Price: "5"}},
		},
	} {
		p, _ := bookProduct(t, 1, c.updates...)
		if diff := cmp.Diff(c.want, inForce(p)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestAnUpdateForASegmentWithoutRoomIsRefused(t *testing.T) {
	if p, outcome := bookProduct(t, 1, update(0, `"hidden":true`).in("market:xx")); len(p) != 0 || len(outcome.Refused) != 1 {
		t.Errorf("%+v, %+v", p, outcome)
	}
}

func TestAProductIsTheSameInAnyOrderAndWithoutAForgottenSource(t *testing.T) {
	forSeeds(t, func(random *rand.Rand) {
		updates := make([]sourcedEvent, 1+random.IntN(12))
		for day := range updates { // at equal times, the order of arrival would count
			updates[day] = update(day, pick(random, `"price":`, `"productName":`, `"brandName":`)+pick(random, `"1"`, `"2"`, `"3"`, "null")).
				from(facts.Source(random.IntN(3))).in(pick[ranking.Segment](random, "", "market:de", "market:fr"))
		}
		got, _ := bookProduct(t, 1+random.IntN(3), shuffled(random, slices.Concat(updates, updates))...)
		want, _ := bookProduct(t, len(updates), updates...)
		if diff := cmp.Diff(inForce(want), inForce(got)); diff != "" {
			t.Errorf("in another order:\n%s", diff)
		}
		got, stays := got.Forget(1)
		want, _ = bookProduct(t, 1, without(1, updates)...)
		if diff := cmp.Diff(inForce(want), inForce(got)); diff != "" || stays {
			t.Errorf("without source 1 (a value stays: %t):\n%s", stays, diff)
		}
	})
}

func TestOnlyTheLastImportsCanBeTakenBack(t *testing.T) {
	const imports = 3 * facts.ImportsKept
	var updates []sourcedEvent
	for n := 1; n <= imports; n++ {
		updates = append(updates, update(n, `"price":`+strconv.Itoa(n)).from(facts.Source(n)))
	}
	p, _ := bookProduct(t, 1, updates...)
	const oldest = imports - facts.ImportsKept
	for n := imports; n >= oldest; n-- {
		var stays bool
		if p, stays = p.Forget(facts.Source(n)); stays != (n == oldest) || inForce(p)[""][facts.Price] != strconv.Itoa(max(n-1, oldest)) {
			t.Fatalf("without import %d: %+v, stays %t", n, p, stays)
		}
	}
}
