package importer_test

import (
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/deadletters"
	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

func salesIn(currency string, rows ...string) string {
	return "currency,eventType,orderId,occurredAt,productId,quantity,finalAmount\n" +
		currency + ",ORDER_CREATED," + strings.Join(rows, "\n"+currency+",ORDER_CREATED,") + "\n"
}

func (s shop) replayInDollars() {
	s.t.Helper()
	must(s.Pool.Exec(s.t.Context(), `update ledger_head set currency_is_set = true`))
	must(s.Ledger.SetRates(s.t.Context(), []ledger.Rate{{Currency: "USD", Rate: ranking.Parity}}, "test"))
	must(deadletters.Replayer{Ledger: s.Ledger}.Replay(s.t.Context(), ledger.LetterFilter{}))
}

func TestOrdersThatWaitForARateAreComparedToo(t *testing.T) {
	s := newShop(t)
	s.run(request(t, importer.Events, salesIn("EUR", "1,2020-02-03,a,5,50")))
	otherStore := request(t, importer.Events, salesIn("USD", "1,2020-01-05,b,1,30")+",ORDER_CANCELLED,1,2020-01-06,,,\n")
	s.refuses(otherStore, `0.csv:2 has 1 x "b"`)

	otherStore.OrderPrefixes = map[string]string{otherStore.Files[0]: "us-"}
	s.run(otherStore)
	s.replayInDollars()
	s.expect(countsQuery, "2020-02-03 a 0 0 1 5 50")
}

func TestReplayedRowsReplaceIfTheirImportDid(t *testing.T) {
	s := newShop(t)
	s.run(request(t, importer.Events, salesIn("EUR", "1,2020-02-03,a,1,1")))
	s.run(request(t, importer.Events, salesIn("USD", "2,2020-02-03,b,50,500")))
	newer := request(t, importer.Events, salesIn("USD", "2,2020-02-03,b,2,20", "2,2020-02-03,b,3,30"))
	s.refuses(newer, `of import 2 has 50 x "b"`)
	newer.Settlement = importer.Replace
	s.run(newer)
	s.replayInDollars()
	s.expect(countsQuery, "2020-02-03 a 0 0 1 1 1", "2020-02-03 b 0 0 1 5 50")
}

func TestOrdersInDifferentCurrenciesDisagree(t *testing.T) {
	const row = "1,2020-02-03,a,1,5"
	s, euros, dollars := newShop(t), salesIn("EUR", row), salesIn("USD", row)
	s.refuses(request(t, importer.Events, euros, dollars), "for 5 USD on 2020-02-03, but")
	s.run(request(t, importer.Events, euros, salesIn("USD", "2,2020-02-03,a,1,5")))
	check := func() {
		s.refuses(request(t, importer.Events, dollars), "for 5 EUR")
		s.refuses(request(t, importer.Events, salesIn("USD", "1,2020-02-03,b,1,5")), "for 5 EUR")
		s.refuses(request(t, importer.Events, sales("2,2020-02-03,a,1,5")), "for 5 USD")
		// A file that names no currency is in the shop's.
		repeats := request(t, importer.Events, sales(row), salesIn("EUR", row+".0"), salesIn("USD", "2,2020-02-03,a,1,5.0"))
		repeats.DryRun = true
		s.run(repeats)
	}
	check()
	s.replayInDollars()
	check()
}
