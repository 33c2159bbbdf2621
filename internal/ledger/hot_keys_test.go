package ledger_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// Each of these is one batch, which quadratic work could not book before PostgreSQL ends an idle transaction.
func TestOneHotKeyStopsNothing(t *testing.T) {
	for name, test := range map[string]struct {
		event         func(i int, now time.Time) oracle.Event
		want, letters string
	}{
		"refunds of one order": {func(i int, now time.Time) oracle.Event {
			return testshop.Refund(strconv.Itoa(i), "0", now, oracle.Item{Product: "A", Quantity: "1"})
		}, "A 0 0 1 199000", "99000"},
		"returns of one product in one order": {func(i int, now time.Time) oracle.Event {
			return testshop.Order("0", "A", -1, "", now.Add(-time.Duration(i)*time.Millisecond))
		}, "A 0 0 1 170001", "70001"},
		"repeats of one order": {func(_ int, now time.Time) oracle.Event { return testshop.Order("0", "A", 5, "", now) }, "A 0 0 1 200000", "0"},
		"likes of one user": {func(i int, now time.Time) oracle.Event {
			return testshop.Like("A", "u", now.Add(-time.Duration(i)*time.Millisecond))
		}, "A 0 1 1 200000", "0"},
		"updates of one product": {func(i int, now time.Time) oracle.Event {
			return testshop.Update("A", now.Add(-time.Duration(i)*time.Millisecond), testshop.Fields{"price": i})
		}, "A 0 0 1 200000", "0"},
	} {
		t.Run(name, func(t *testing.T) {
			s := testshop.New(t, testshop.Midday())
			s.Book(testshop.Order("0", "A", 200_000, "", s.Now))
			s.Book(append(many(100_000, func(i int) oracle.Event { return test.event(i, s.Now) }), testshop.View("B", s.Now))...)
			s.Expect("the counts", s.SQL(totals), test.want+", B 1 0 0 0")
			s.Expect("the dead letters", s.SQL(`select count(*) from dead_letters`), test.letters)
		})
	}
}

func TestAFullOrderCanStillBeCancelled(t *testing.T) {
	t.Parallel()
	s := testshop.New(t, testshop.Midday())
	s.Book(append(many(1001, func(i int) oracle.Event {
		return testshop.Refund(strconv.Itoa(i), "0", s.Now, oracle.Item{Product: "A", Quantity: "1"})
	}), testshop.Order("0", "A", 5000, "", s.Now))...)
	s.Expect("the dead letter", s.SQL(`select reason, convert_from(payload, 'UTF8')::json->>'eventId' from dead_letters`),
		"orderId would have more than 1000 refunds; each order needs an id of its own 1000")
	s.Book(testshop.Cancel("0", s.Now))
	s.Expect("the counts", s.SQL(totals), "")
}
