package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// commandLine runs commands on a new shop, in a folder that holds some files.
type commandLine struct{ t *testing.T }

func newCommandLine(t *testing.T, files map[string]string) commandLine {
	t.Setenv("SHELFRANK_DATABASE_URL", testenv.Postgres(t))
	t.Setenv("SHELFRANK_TIMEZONE", "Europe/London")
	t.Setenv("SHELFRANK_CURRENCY", "GBP")
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c := commandLine{t}
	c.expect("migrate", 0, "up to date")
	return c
}

func (c commandLine) expect(command string, status int, prints string, more ...string) string {
	c.t.Helper()
	var output strings.Builder
	if got := run(c.t.Context(), append(strings.Fields(command), more...), &output, &output); got != status || !strings.Contains(output.String(), prints) {
		c.t.Fatalf("shelfrank %s: status %d, want %d with %q in:\n%s", command, got, status, prints, &output)
	}
	return output.String()
}

// board checks some columns of a board's CSV, with rows set apart by commas.
func (c commandLine) board(flags, columns, want string, more ...string) {
	c.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(c.expect("top --all --format csv "+flags, 0, "", more...))).ReadAll()
	if err != nil {
		c.t.Fatal(err)
	}
	var got []string
	for _, row := range rows[1:] {
		var cells []string
		for _, column := range strings.Fields(columns) {
			cells = append(cells, row[slices.Index(rows[0], column)])
		}
		got = append(got, strings.Join(cells, " "))
	}
	if diff := gocmp.Diff(want, strings.Join(got, ", ")); diff != "" {
		c.t.Errorf("top %s %q (-want +got):\n%.2000s", flags, more, diff)
	}
}

const (
	importEvents = "import events --no-wait "
	thatDay      = "--date 2020-02-03 "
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

func TestOwnSignalsFromFiles(t *testing.T) {
	c := newCommandLine(t, map[string]string{
		"a.csv":  "eventType,productId,occurredAt,segment.market\nPRODUCT_SHARED,a,03.02.2020,de\nPRODUCT_CARTED,a,03.02.2020,de\nPRODUCT_VIEWED,a,03.02.2020,de\n",
		"b.csv":  "eventType,productId,occurredAt\nshare,b,2020-02-04\n",
		"m.yaml": "rest: .\ntypes: {share: PRODUCT_SHRAED}",
	})
	const shares = "b.csv --type-value share=PRODUCT_SHARED"
	c.expect(importEvents+shares, exitUsage, "shelfrank signals add")
	c.expect("mapping try "+shares, exitUsage, "--signal-type")
	c.expect("mapping try --signal-type PRODUCT_SHARED "+shares, 0, "1 PRODUCT_SHARED")
	c.expect(importEvents+"a.csv", exitRejected, `"PRODUCT_SHARED" is unknown`)
	c.expect("signals add share --event-type ORDER_REFUNDED", exitUsage, "rules of its own")
	c.expect("signals add share --event-type PRODUCT_SHARED", 0, "counts as share")
	c.expect("signals", 0, "share  PRODUCT_SHARED  0       own")
	c.expect("dead-letters replay", 0, "1 event counted")
	c.board(thatDay+"--segment market:de", "productId views cart share", "a 1 1 1")
	c.expect(importEvents+"b.csv --type PRODUCT_SHRAED", exitUsage, `"PRODUCT_SHRAED" is unknown`)
	c.expect("consumer --kafka-brokers "+testenv.Kafka(t)[0]+" --kafka-topics t --kafka-mappings t=./m.yaml --redis-url "+testenv.RedisURL(t), exitUsage, `"PRODUCT_SHRAED" is unknown`)
	c.expect(importEvents+shares, 0, "1  counted")
	c.expect("imports undo 1", exitUsage, "1 view, 2 further signals, 0 likes")
	c.expect("void --product b --from 2020-02-04 --to 2020-02-04", exitUsage, "0 views, 1 further signal and 0 likes")
	c.expect("signals remove cart --yes", exitUsage, "has added no signal")
	c.expect("signals remove share", exitUsage, "would remove the signal share")
	c.expect("signals list --format json", 0, `"eventType": "PRODUCT_SHARED"`)
	c.expect("signals remove share --yes --no-wait", 0, "Removed")
	c.expect(importEvents+shares, exitUsage, "is unknown")
}

func TestRatesCountAFilesOrders(t *testing.T) {
	c := newCommandLine(t, map[string]string{
		"orders.csv": "orderId;productId;occurredAt;unitPrice;currency;segment.market\n1;a;03.02.2020;10,50;EUR;de\n1;a;03.02.2020;9,50;EUR;de\n2;a;03.02.2020;1;GBP;uk\n",
		"rates.csv":  "Date;Currency;Rate\n01.01.2020;EUR;0,5\n03.02.2020;EUR;0,75\n",
	})
	c.expect(importEvents+"orders.csv --type ORDER_CREATED", exitRejected, "shelfrank rates set EUR")
	c.expect("rates set EUR 0", exitUsage, "above 0")
	c.expect("rates set GBP 1", exitUsage, "other than the shop's")
	c.expect("rates set eur 0.85 --from 2020-01-01 --no-wait", 0, "want of a rate: 2 events")
	c.expect("dead-letters replay --reason", 0, "2 events counted", waitsForRate)
	c.board(thatDay+"--segment market:de", "orders units revenue", "1 2 17")
	c.expect("rates import rates.csv --no-wait", 0, "Set 2 rates (2 new or changed), and counted 1 order again")
	c.board(thatDay, "orders units revenue", "2 3 16")
	c.expect("rates set USD 0.8 --no-wait", 0, "Set 1 rate")
	c.expect("rates", 0, "EUR       2020-02-03  0.75")
	c.expect("rates list --format json", 0, `"from": "2020-01-01"`)
	c.expect("imports undo last --yes --no-wait", 0, "2 orders")
	c.board(thatDay, "revenue", "")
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
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data/online-retail"), "*.csv"))
	c := newCommandLine(t, nil)
	c.expect(importEvents+`--type ORDER_CREATED --column orderId=InvoiceNo --column productId=StockCode --column occurredAt=InvoiceDate
		--column segment.market=Country`, exitRejected, "and 30 more values", files...)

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
