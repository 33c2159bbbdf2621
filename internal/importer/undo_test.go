package importer_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

// randomEvents draws from few ids and times, so that files and Kafka often speak of the same things.
func randomEvents(random *rand.Rand, count int) (lines []string) {
	for range count {
		kind := []string{"PRODUCT_VIEWED", "PRODUCT_LIKED", "PRODUCT_UNLIKED", "ORDER_CREATED", "ORDER_CREATED", "ORDER_REFUNDED", "ORDER_CANCELLED", "PRODUCT_UPDATED"}[random.IntN(8)]
		id := ""
		if kind == "ORDER_REFUNDED" {
			id = fmt.Sprint("r", random.IntN(6))
		}
		lines = append(lines, fmt.Sprintf(
			`{"eventType":%q,"eventId":%q,"occurredAt":"2020-02-0%dT1%d:00","productId":%d,"userId":%d,"orderId":%d,"quantity":%d,"unitPrice":%d,"productName":"n%d","inStock":%t}`,
			kind, id, 1+random.IntN(3), random.IntN(2), random.IntN(4), random.IntN(3), random.IntN(12), 1+random.IntN(3), random.IntN(50), random.IntN(3), random.IntN(2) == 0))
	}
	return lines
}

func TestImportingAndUndoingLeavesTheLedgerAsItWas(t *testing.T) {
	s := newShop(t)
	state := func() []string {
		return append(s.lines(countsQuery), s.lines(`
			select concat_ws('|', id, name, listable) from products where name is not null or not listable
			union all select reason from dead_letters order by 1`)...)
	}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		file := func() string { return strings.Join(append(randomEvents(random, 20), "not JSON"), "\n") }
		s.fromKafka(randomEvents(random, 6)...)
		before := state()

		first, second := request(t, importer.Events, file(), file()), request(t, importer.Events, file())
		first.AllowOverlap, second.AllowOverlap = true, true
		first.Settlement, second.Settlement = importer.Keep, []importer.Settlement{importer.Keep, importer.Replace}[seed%2]
		ids := []int{
			s.run(first).Imports[0], s.run(second).Imports[0],
			s.run(request(t, importer.Products, "productId,productName,hidden\n1,From a file,true\n")).Imports[0],
		}
		if cmp.Equal(before, state()) {
			t.Fatalf("seed %d: the imports changed nothing", seed)
		}
		for _, i := range random.Perm(len(ids)) {
			must(s.Undo(t.Context(), ids[i], ledger.Apply))
		}
		if diff := cmp.Diff(before, state()); diff != "" {
			t.Fatalf("seed %d (-before +after):\n%s", seed, diff)
		}
	}
}

func TestUndoingTheImportThatGaveTheCurrencyFreesIt(t *testing.T) {
	s := newShop(t)
	order := func(id, currency string) int {
		return s.run(request(t, importer.Events, "eventType,occurredAt,productId,orderId,currency\nORDER_CREATED,2020-02-03,a,"+id+","+currency)).Imports[0]
	}
	undo := func(id int, want string) {
		t.Helper()
		must(s.Undo(t.Context(), id, ledger.Apply))
		if got := must(s.Ledger.Currency(t.Context())); got != want {
			t.Fatalf("after undoing import %d the currency is %q, want %q", id, got, want)
		}
	}
	first, second, lone := order("1", "USD"), order("2", "USD"), order("", "USD")
	undo(first, "USD")
	undo(second, "USD")
	undo(lone, "")

	right := order("1", "EUR")
	s.expect(countsQuery, "2020-02-03 a 0 0 1 1 0")
	undo(right, "")

	must(s.Ledger.ClaimCurrency(t.Context(), "GBP")) // as a setting or Kafka does
	undo(order("1", "GBP"), "GBP")
}
