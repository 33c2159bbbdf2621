package facts_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// item leaves the amount out if it is empty.
func item(product string, quantity int, amount string) string {
	if amount == "" {
		amount = "null"
	}
	return fmt.Sprintf(`{"productId":%q,"quantity":%d,"finalAmount":%s}`, product, quantity, amount)
}

func order(day int, items ...string) sourcedEvent {
	return parse(day, event.Ordered, `"orderId":1,"items":[`+strings.Join(items, ",")+`]`)
}

func refund(day int, id string, items ...string) sourcedEvent {
	return parse(day, event.Refunded, `"orderId":1,"eventId":"`+id+`","items":[`+strings.Join(items, ",")+`]`)
}

func cancel(day int) sourcedEvent { return parse(day, event.Cancelled, `"orderId":1`) }

// rates has a euro at 0.85 on day 0 and at 0.9 later, and a dollar at 0.5.
func rates(currency string, at int64) (ranking.Rate, bool) {
	if currency == "EUR" && at >= onDay(1).UnixNano() {
		return ranking.Parity / 10 * 9, true
	}
	rate, found := map[string]ranking.Rate{"EUR": ranking.Parity / 100 * 85, "USD": ranking.Parity / 2}[currency]
	return rate, found
}

// stored returns an order as the next batch would read it.
func stored(t *testing.T, o *facts.Order) *facts.Order {
	t.Helper()
	o.SetRates(rates)
	read, err := facts.DecodeOrder(o.Encode().Bytes)
	if err != nil || !slices.Equal(read.Encode().Bytes, o.Encode().Bytes) || !slices.Equal(slices.Collect(read.Counts()), slices.Collect(o.Counts())) {
		t.Errorf("%+v was read back as %+v: %v", o, read, err)
	}
	return &read
}

func bookOrder(t *testing.T, batchSize int, events ...sourcedEvent) (o *facts.Order, outcome facts.Outcome) {
	t.Helper()
	o = new(facts.Order)
	batches(events, batchSize, func(source facts.Source, batch []*event.Event) {
		o.Apply(shop, source, facts.Import{}, batch, &outcome)
		o = stored(t, o)
	})
	return o, outcome
}

func counted(o *facts.Order) string { return spell(slices.Collect(o.Counts())...) }

func TestWhatAnOrderCountsFor(t *testing.T) {
	sale := order(0, item("A", 3, "30"))
	for name, c := range map[string]struct {
		events []sourcedEvent
		want   string
	}{
		"each product is one order":     {[]sourcedEvent{order(0, item("A", 3, "30"), item("B", 1, "5"))}, "A day 0: 1 3 30, B day 0: 1 1 5"},
		"a repeat counts once":          {[]sourcedEvent{sale, sale, sale.from(1)}, "A day 0: 1 3 30"},
		"the earlier line wins":         {[]sourcedEvent{sale, order(1, item("A", 9, "90"))}, "A day 0: 1 3 30"},
		"then the larger quantity":      {[]sourcedEvent{sale, order(0, item("A", 4, "1"))}, "A day 0: 1 4 1"},
		"then the larger amount":        {[]sourcedEvent{sale, order(0, item("A", 3, "31"))}, "A day 0: 1 3 31"},
		"rows of one file add up":       {[]sourcedEvent{sale.from(1), order(1, item("A", 1, "5")).from(1)}, "A day 0: 1 4 35"},
		"rows of two files repeat":      {[]sourcedEvent{sale.from(1), sale.from(2)}, "A day 0: 1 3 30"},
		"a cancel ends it":              {[]sourcedEvent{sale, cancel(1)}, ""},
		"so does a whole refund":        {[]sourcedEvent{sale, refund(1, "r")}, ""},
		"a refund is on the sale's day": {[]sourcedEvent{sale, refund(2, "r", item("A", 1, "4"))}, "A day 0: 1 2 26"},
		"unpriced units take a share":   {[]sourcedEvent{order(0, item("A", 3, "10")), refund(1, "r", item("A", 1, ""))}, "A day 0: 1 2 6.6667"},
		"refunds add up by id":          {[]sourcedEvent{sale, refund(1, "r", item("A", 1, "4")), refund(1, "r", item("A", 1, "4")), refund(1, "s", item("A", 0, "1"))}, "A day 0: 1 2 25"},
		"no unit left is no order":      {[]sourcedEvent{sale, refund(1, "r", item("A", 5, "1"))}, ""},
		"revenue stops at nothing":      {[]sourcedEvent{sale, refund(1, "r", item("A", 0, "99"))}, "A day 0: 1 3 0"},
		"a refund of another product":   {[]sourcedEvent{sale, refund(1, "r", item("B", 1, "4"))}, "A day 0: 1 3 30"},
		"a return is on its own day":    {[]sourcedEvent{sale, order(1, item("A", -1, "10")), order(1, item("A", -1, "10")), order(2, item("A", -1, "9"))}, "A day 0: 1 3 30, A day 1: 0 -1 -10, A day 2: 0 -1 -9"},

		"the rate is that of the line's day":    {[]sourcedEvent{sale.paidIn("EUR"), order(1, item("B", 1, "10")).paidIn("EUR")}, "A day 0: 1 3 25.5, B day 1: 1 1 9"},
		"the shop's currency has no rate":       {[]sourcedEvent{sale.paidIn("GBP")}, "A day 0: 1 3 30"},
		"a refund has its line's currency":      {[]sourcedEvent{sale.paidIn("EUR"), refund(2, "r", item("A", 1, "10"))}, "A day 0: 1 2 17"},
		"a refund can be in another":            {[]sourcedEvent{sale.paidIn("EUR"), refund(2, "r", item("A", 1, "10")).paidIn("USD")}, "A day 0: 1 2 20.5"},
		"or in the shop's":                      {[]sourcedEvent{sale.paidIn("EUR"), refund(2, "r", item("A", 1, "10")).paidIn("GBP")}, "A day 0: 1 2 15.5"},
		"a line and its refund round once":      {[]sourcedEvent{order(0, item("A", 2, "0.0004")).paidIn("USD"), refund(1, "r", item("A", 1, "0.0001"))}, "A day 0: 1 1 0.0002"},
		"a return is converted":                 {[]sourcedEvent{order(1, item("A", -1, "10")).paidIn("EUR")}, "A day 1: 0 -1 -9"},
		"the earliest event names the segment":  {[]sourcedEvent{sale.in("market:fr"), order(1, item("B", 1, "5")).in("market:de")}, "A day 0 market:fr: 1 3 30, B day 1 market:fr: 1 1 5"},
		"a refund can be the first to name one": {[]sourcedEvent{sale, refund(1, "r", item("A", 1, "4")).in("market:de")}, "A day 0 market:de: 1 2 26"},
		"at equal times the lower text does":    {[]sourcedEvent{sale.in("market:fr"), sale.in("market:de"), sale}, "A day 0 market:de: 1 3 30"},
		"a segment without room is none":        {[]sourcedEvent{sale.in("market:xx")}, "A day 0: 1 3 30"},
	} {
		for range 2 {
			if o, _ := bookOrder(t, 1, c.events...); counted(o) != c.want {
				t.Errorf("%s: got %q, want %q from\n%v", name, counted(o), c.want, c.events)
			}
			slices.Reverse(c.events)
		}
	}
}

func TestARowInASecondCurrencyIsRefused(t *testing.T) {
	sale := order(0, item("A", 3, "30"))
	for name, row := range map[string]sourcedEvent{
		"order":  sale,
		"refund": refund(1, "r", item("A", 1, "4")),
		"cancel": parse(1, event.Cancelled, `"orderId":1,"productId":"A","quantity":1,"finalAmount":4`),
		"update": parse(1, "ORDER_UPDATED", `"orderId":1,"productId":"A","finalAmount":4`),
	} {
		first := []sourcedEvent{sale.from(1).paidIn("EUR"), row.from(1).paidIn("EUR")}
		want, _ := bookOrder(t, 1, first...)
		for _, second := range []string{"USD", "GBP"} {
			got, outcome := bookOrder(t, 1, append(first, row.from(1).paidIn(second))...)
			if len(outcome.Refused) != 1 || outcome.Duplicates > 0 || counted(got) != counted(want) {
				t.Errorf("%s in %s: counted %s with %+v", name, second, counted(got), outcome)
			} else if reason := outcome.Refused[0].Reason.Error(); !strings.Contains(reason, "EUR") || !strings.Contains(reason, second) {
				t.Errorf("%s in %s: %s", name, second, reason)
			}
		}
	}
}

func TestUpdatesInTwoFilesTieByTheirBytes(t *testing.T) {
	a, b := parse(1, "ORDER_UPDATED", `"orderId":1,"productId":"A"`).from(2), parse(1, "ORDER_UPDATED", `"orderId":1,"productId":"B"`).from(1)
	for _, events := range [][]sourcedEvent{{a, b}, {b, a}} {
		if o, _ := bookOrder(t, 1, events...); counted(o) != "A day 1: 1 1 0" {
			t.Errorf("got %s from\n%v", counted(o), events)
		}
	}
}

func TestRepeatsAndConflictsAreReported(t *testing.T) {
	sale, back := order(0, item("A", 3, "30")), refund(1, "r", item("A", 1, ""))
	if _, got := bookOrder(t, 2, sale, sale, order(0, item("A", 2, "30")), back, back, cancel(2), cancel(3)); got.Duplicates != 4 || got.Conflicts != 1 {
		t.Errorf("%+v", got)
	}
}

func TestAnOrderKeepsItsRateUntilItIsSetAgain(t *testing.T) {
	o, _ := bookOrder(t, 1, order(0, item("A", 1, "100")).paidIn("EUR"))
	before := counted(o)
	o.SetRates(func(string, int64) (ranking.Rate, bool) { return 2 * ranking.Parity, true })
	want := facts.Count{At: start.UnixNano(), Product: 1, Counts: ranking.Counts{Orders: 1, Logs: 2_303_196, Units: 1, Revenue: ranking.Wide(200_0000)}}
	if got := slices.Collect(o.Counts()); before != "A day 0: 1 1 85" || !slices.Equal(got, []facts.Count{want}) {
		t.Errorf("first %s, then %+v", before, got)
	}
}

// randomOrder draws from few values, so that repeats and ties are common.
func randomOrder(random *rand.Rand) (events []sourcedEvent) {
	fileCurrencies := shuffled(random, []string{"", "GBP", "EUR", "USD"})
	for range 1 + random.IntN(12) {
		day, product, amount := random.IntN(3), pick(random, "A", "B", "C"), pick(random, "", "1", "9.9999", "25")
		var s sourcedEvent
		switch kind := random.IntN(40); {
		case kind == 0:
			s = cancel(day)
		case kind == 1:
			s = refund(day, pick(random, "r", "s"))
		case kind < 14:
			s = refund(day, pick(random, "r", "s"), item(product, 1+random.IntN(2), amount))
		default:
			s = order(day, item(product, pick(random, -2, -1, 1, 3, 3, 7), amount))
		}
		source, currency := pick[facts.Source](random, 0, 0, 1, 2), pick(random, "", "", "GBP", "EUR", "USD")
		if source != facts.Kafka {
			currency = fileCurrencies[source-1]
		}
		events = append(events, s.from(source).in(pick[ranking.Segment](random, "", "market:de", "market:fr")).paidIn(currency))
	}
	return events
}

func TestAnOrderCountsTheSameInAnyOrderAndBatching(t *testing.T) {
	forSeeds(t, func(random *rand.Rand) {
		events := randomOrder(random)
		want, _ := bookOrder(t, len(events), events...)
		again := slices.Concat(events, without(1, without(2, events))) // a message may arrive twice, a row may not
		if got, _ := bookOrder(t, 1+random.IntN(3), shuffled(random, again)...); counted(got) != counted(want) {
			t.Errorf("got %s, want %s from\n%v", counted(got), counted(want), events)
		}
	})
}

func TestForgettingASourceIsAsIfItHadNoEventsOfAnOrder(t *testing.T) {
	forSeeds(t, func(random *rand.Rand) {
		events := randomOrder(random)
		got, _ := bookOrder(t, 2, events...)
		want, _ := bookOrder(t, 2, without(1, events)...)
		got.Forget(1)
		if got = stored(t, got); counted(got) != counted(want) || !slices.Equal(got.Encode().Files, want.Encode().Files) {
			t.Errorf("got %s, want %s from\n%v", counted(got), counted(want), events)
		}
		got.Forget(2)
		if got.Forget(facts.Kafka); len(stored(t, got).Encode().Bytes) > 0 {
			t.Errorf("%+v is left of no source", got)
		}
	})
}

func TestAnEventPastAnOrdersLimitsChangesNothing(t *testing.T) {
	var returns, refunds []sourcedEvent
	giveBack, back := order(0, item("A", -1, "1")), refund(1, "r", item("A", 0, "0.01"))
	for i := range facts.MaxOrderLines {
		returns = append(returns, giveBack.with(func(e *event.Event) { e.At = onDay(1).Add(-1e9 * (1 + time.Duration(i))) }))
	}
	for i := range facts.MaxOrderRefunds {
		refunds = append(refunds, back.with(func(e *event.Event) { e.ID = fmt.Sprint(i) }))
	}
	for reason, c := range map[string]struct {
		fitting []sourcedEvent
		excess  sourcedEvent
	}{
		"more than 30000 lines":  {returns[1:], order(0, item("B", 1, "1"), item("C", 1, "1"))},
		"30000 lines; each":      {returns, back},
		"more than 1000 refunds": {refunds, back},
	} {
		o, outcome := bookOrder(t, len(c.fitting), c.fitting...)
		before := o.Encode().Bytes
		o.Apply(shop, facts.Kafka, facts.Import{}, []*event.Event{c.excess.in("market:de").event, c.fitting[0].event}, &outcome)
		if len(outcome.Refused) != 1 || !strings.Contains(outcome.Refused[0].Reason.Error(), reason) || outcome.Duplicates != 1 || !slices.Equal(o.Encode().Bytes, before) {
			t.Errorf("%s: %+v", reason, outcome)
		}
	}
}

func TestLinesOfOneProductInTwoCurrenciesAreNotAddedUp(t *testing.T) {
	line := func(day int, id string) sourcedEvent {
		return parse(day, "ORDER_LINE_UPDATED", `"orderId":1,"productId":"A","finalAmount":4,"lineId":`+id)
	}
	if _, outcome := bookOrder(t, 1, line(1, "1").paidIn("EUR"), line(1, "2").paidIn("USD")); len(outcome.Refused) != 1 {
		t.Errorf("a second line: %+v", outcome)
	}
	if _, outcome := bookOrder(t, 1, line(1, "1").paidIn("EUR"), line(2, "1").paidIn("USD")); len(outcome.Refused) != 0 {
		t.Errorf("the same line later: %+v", outcome)
	}
}
