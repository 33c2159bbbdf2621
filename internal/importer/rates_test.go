package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

func TestRatesAsPeopleSaveThem(t *testing.T) {
	const header, both = "currency,rate,from\n", "[{USD 2026-02-01 1.125} {USD 2026-02-13 0.85}]"
	for text, want := range map[string]string{
		header + "USD,1.125,2026-02-01\nUSD,0.85,2026-02-13\nUSD,0.850,2026-02-13\n":                        both,
		"Rates\r\n\r\nDate;Exchange rate;Currency\r\n01/02/2026;1,125;usd\r\n13/02/2026;0,85;usd\r\n;;\r\n": both,
		header + "IDR,5.5E-05,2026-02-01\n":                                                                 "[{IDR 2026-02-01 0.000055}]",
		header + "USD,1,01/02/2026\n":                                                                       "--dates",
		"currency;rate;from\nUSD;1,125;2026-02-01\n":                                                        "--decimal",
		header + "USD,1,2026-02-01\nUSD,2,2026-02-01\n":                                                     ":3: USD has two rates",
		header + "USD,1,2026-02-01\nUSD,,2026-02-02\n":                                                      ":3: rate must be a number above 0",
		header + "USD,1,2026\n":                                                                             `from "2026" is not a date`,
		header + "USD,1,\n":                                                                                 `from "" is not a time`,
		header + "Dollar,1,2026-02-01\n":                                                                    "three letters",
		header + "USD,1\n":                                                                                  "lacks a cell",
		header:                                                                                              "no rates",
		"currency,rate\nUSD,1\n":                                                                            `no column "from"`,
		"currency,rate,from,date\n":                                                                         "two columns",
	} {
		q := request(t, importer.Events, text)
		rates, err := importer.ReadRates(q.Files[0], q.Table, q.Spelling, must(ranking.NewCalendar(zone)))
		got := fmt.Sprint(rates)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
