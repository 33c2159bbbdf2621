package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestSegmentsFromFiles(t *testing.T) {
	many := "productId,occurredAt,segment.store\n"
	for i := range 510 {
		many += fmt.Sprintf("a,2020-03-01,%d\n", i)
	}
	c := newCommandLine(t, map[string]string{
		"de.csv":     "productId,occurredAt,segment.channel,Segment\na,2020-02-03,web,Consumer\na,2020-02-03,app,\nb,2020-02-03,,\n",
		"fr.csv":     "productId,occurredAt\nb,2020-02-03\n",
		"many.csv":   many,
		"prices.csv": "productId;price;currency;url\na;9,50;EUR;/a\n",
		"launch.csv": "productId,launchedAt,attributes\na,01/02/2020,\"{\"\"size\"\":4}\"\nb,13/02/2020,\n",
	})
	const views = importEvents + "--type PRODUCT_VIEWED "
	c.expect(views+"de.csv --segment market", exitUsage, "as in market:de")
	c.expect(views+"de.csv --segment market:de --segment market:at", exitUsage, "given twice")
	c.expect(views+"de.csv --column segment=Segment", exitFailed, "segment.NAME")
	c.expect(views+"de.csv --segment a:1 --segment b:1 --segment c:1 --segment d:1", exitFailed, "limit of 4 names")
	c.expect(views+"de.csv --segment market:de", 0, "By channel: 1 app, 1 web; 1 without one.\nBy market: 3 de.\nColumns not read: [\"Segment\"]")
	c.expect(views+"de.csv --segment market:fr", exitFailed, "another mapping")
	for _, flags := range []string{"", "--segment market:de", "--segment channel:app"} {
		c.expect(views+"fr.csv "+flags, exitFailed, "overlap in time")
	}
	c.expect(views+"fr.csv --segment market:fr", 0, "1  counted")
	c.expect(views+"many.csv --dry-run", exitFailed, "limit of 512 combinations")
	c.expect(views+"many.csv", exitFailed, "nothing was booked")
	c.expect("segments", 0, "market   de, fr\nIn use: 2 names and 4 combinations. Room left: 2 names and 508 combinations.")
	c.board(thatDay, "productId views", "a 2, b 2")
	c.board(thatDay+"--segment market:de", "productId views", "a 2, b 1")
	c.board(thatDay+"--segment market:de --segment channel:app", "productId views", "a 1")

	const prices = "import products --no-wait prices.csv --segment market:"
	c.expect(prices+"de --segment channel:app", exitUsage, "one name")
	c.expect(prices+"de", 0, "1  counted")
	c.expect(prices+"at", 0, "1  counted")
	c.expect(prices+"at", 0, "Nothing changed")
	c.board(thatDay+"--segment market:de --segment channel:app", "price currency url", "9.5 EUR /a")
	c.expect("mapping try --products launch.csv", 0, `{"attributes":{"size":4},"eventType":"PRODUCT_UPDATED","launchedAt":"2020-02-01T00:00:00Z"`)

	c.expect("segments remove market:es", exitUsage, "no segment market:es")
	c.expect("segments remove channel", exitUsage, "would remove channel from 2 combinations")
	c.expect("segments list --format json", 0, `"namesLeft": 2`)
	c.expect("segments remove channel --yes --no-wait", 0, "Removed channel")
	c.expect("segments remove market:fr --yes --no-wait", 0, "from 1 combination")
	c.expect("segments", 0, "market  at, de\nIn use: 1 name and 2 combinations")
	c.board(thatDay, "productId views", "a 2, b 2")
	c.board(thatDay+"--segment market:de", "productId views", "a 2, b 1")
	c.expect(views+"many.csv", 0, "and 502 more values")
}

// sales are a product's orders, units, and revenue in ten-thousandths.
type sales struct{ orders, units, revenue int64 }

type invoiceLine struct{ country, invoice, product string }

// sumInvoiceLines adds up the rows of the Online Retail files up to a last day, with none of shelfrank's code.
func sumInvoiceLines(t *testing.T, files []string, last string) map[invoiceLine]sales {
	lines := map[invoiceLine]sales{}
	for _, name := range files {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rows[1:] {
			quantity, badQuantity := strconv.ParseInt(row[3], 10, 64)
			price, badPrice := strconv.ParseFloat(row[5], 64)
			if err := cmp.Or(badQuantity, badPrice); err != nil {
				t.Fatal(err)
			}
			if price >= 0 && row[4][:len(last)] <= last { // the two rows of bad debt are rejected
				key := invoiceLine{row[7], row[0], strings.TrimSpace(row[1])}
				lines[key] = sales{0, lines[key].units + quantity, lines[key].revenue + quantity*int64(math.Round(price*1e4))}
			}
		}
	}
	return lines
}

func TestRealOrdersGiveEveryCountrysBoard(t *testing.T) {
	c, files := importRealOrders(t)

	const from, to = "2010-12-01", "2011-12-01" // a board has at most 366 days
	lines, countries := sumInvoiceLines(t, files, to), map[string]bool{}
	check := func(by string, value func(sales) int64, chosen ...string) {
		products := map[string]sales{}
		for line, sum := range lines {
			if countries[line.country] = true; chosen == nil || slices.Contains(chosen, line.country) {
				p := products[line.product]
				products[line.product] = sales{p.orders + min(max(sum.units, 0), 1), p.units + sum.units, p.revenue + sum.revenue}
			}
		}
		var want, flags []string
		for _, id := range slices.SortedFunc(maps.Keys(products), func(a, b string) int {
			return cmp.Or(cmp.Compare(value(products[b]), value(products[a])), len(a)-len(b), strings.Compare(a, b))
		}) {
			if p := products[id]; value(p) > 0 {
				want = append(want, fmt.Sprintf("%s %d %d %s", id, p.orders, p.units, strconv.FormatFloat(float64(p.revenue)/1e4, 'f', -1, 64)))
			}
		}
		for _, country := range chosen {
			flags = append(flags, "--segment", "market:"+country)
		}
		c.board("--from "+from+" --to "+to+" --by "+by, "productId orders units revenue", strings.Join(want, ", "), flags...)
	}
	revenue := func(s sales) int64 { return s.revenue }
	for by, value := range map[string]func(sales) int64{"orders": func(s sales) int64 { return s.orders }, "units": func(s sales) int64 { return s.units }, "revenue": revenue} {
		check(by, value)
		check(by, value, "Germany", "Austria", "Switzerland")
	}
	if len(countries) != 38 {
		t.Errorf("the files have %d countries", len(countries))
	}
	for _, country := range slices.Sorted(maps.Keys(countries)) {
		check("revenue", revenue, country)
	}
}
