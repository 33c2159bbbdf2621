package importer_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

func sales(rows ...string) string {
	return "eventType,orderId,occurredAt,productId,quantity,finalAmount\nORDER_CREATED," + strings.Join(rows, "\nORDER_CREATED,") + "\n"
}

func TestWhatCountsAsADisagreement(t *testing.T) {
	s, first := newShop(t), sales("1,2020-02-03 10:00,a,1,5", "2,2020-02-03 10:00,a,1,5", "1,2020-02-03 10:00,a,2,10")
	later := map[string]bool{
		"1,2020-02-03 10:00,a,3,15": false, "1,2020-02-04 10:00,a,3,15": false, "1,2020-02-03 10:05,b,1,1": false, "1,2020-03-01,a,-1,5": false,
		"1,2020-02-03 10:00,a,2,15": true, "1,2020-02-03 10:00,a,3,14": true, "1,2020-02-04 10:01,a,3,15": true,
		"1,2020-02-01 10:00,b,1,1": true, "1,2020-02-03 10:00,a,0,0": true,
	}
	check := func(with ...string) {
		for row, disagrees := range later {
			q := request(t, importer.Events, append(with, sales(row))...)
			q.DryRun = true
			if _, err := s.Run(t.Context(), q); disagrees != (err != nil) || disagrees && !strings.Contains(err.Error(), "--replace") {
				t.Errorf("%s, in an import of %d files: %v", row, len(q.Files), err)
			}
		}
	}
	check(first)
	s.run(request(t, importer.Events, first))
	check()
}

func TestOrdersAreComparedAcrossShards(t *testing.T) {
	rows := make([]string, 34_000) // twice that is more than one shard holds
	for i := range rows {
		rows[i] = fmt.Sprintf("%d,2020-02-03,a,1,5", i%17_000)
	}
	q := request(t, importer.Events, sales(rows...), sales(rows[7:]...))
	q.DryRun, q.Settlement = true, importer.Keep
	if report := newShop(t).run(q); report.Disagreeing != 7 {
		t.Errorf("%d orders disagree, want 7", report.Disagreeing)
	}
}

func TestADisagreementIsFoundAmongFilesThatShareNoOtherOrder(t *testing.T) {
	newShop(t).refuses(request(t, importer.Events,
		sales("1,2020-02-03,a,1,5", "2,2020-02-03,a,1,5", "1,2020-02-03,b,1,5"), sales("3,2020-02-03,a,1,5"), sales("4,2020-02-03,a,1,5", "2,2020-02-03,a,2,5")),
		`2.csv:3 has 2 x "a"`)
}

func TestOfTwoImportsAtOnceThatDisagreeOneIsRefused(t *testing.T) {
	s, failures := newShop(t), make(chan error)
	for _, quantity := range []int{1, 2} {
		rows := make([]string, 2000)
		for i := range rows {
			rows[i] = fmt.Sprintf("%d,2020-02-03,a,%d,5", i, quantity)
		}
		q := request(t, importer.Events, sales(rows...))
		go func() {
			_, err := s.Run(t.Context(), q)
			failures <- err
		}()
	}
	if err := errors.Join(<-failures, <-failures); err == nil || strings.Count(err.Error(), "files disagree") != 1 {
		t.Errorf("got %v, want one refusal", err)
	}
}

func TestAnInterruptedReplaceGoesOnReplacing(t *testing.T) {
	s := newShop(t)
	q, _ := long(t)
	s.run(q)
	rows := make([]string, 9000)
	for i := range rows {
		rows[i] = fmt.Sprintf("%d,2020-02-03,a,1,1", i)
	}
	q = request(t, importer.Events, sales(rows...))
	ctx, interrupt := context.WithCancel(t.Context())
	q.Settlement, q.Progress = importer.Replace, afterABatch(interrupt)
	if _, err := s.Run(ctx, q); err == nil {
		t.Fatal("it was not interrupted")
	}
	q.Settlement = importer.Refuse
	s.run(q)
	s.expect(countsQuery, "2020-02-03 a 9000 0 9000 9000 9000")
}

func TestACatalogImportAndItsUndoCountOrdersAgain(t *testing.T) {
	s := newShop(t)
	const pending = `select id::text from family_recounts`
	s.run(request(t, importer.Events, sales("1,2020-02-03,small,1,5", "1,2020-02-03,large,1,5")))
	s.run(request(t, importer.Products, "productId,parentId\nsmall,shirt\nlarge,shirt\n"))
	s.expect(pending)
	must(s.Undo(t.Context(), 2, ledger.Apply))
	s.expect(pending)
}

func TestVariantsInAFileCountAsOneOrder(t *testing.T) {
	s := newShop(t)
	s.run(request(t, importer.Events, `{"eventType":"PRODUCT_UPDATED","productId":"shirt-s","parentId":"shirt","occurredAt":"2020-02-01T00:00:00Z"}
{"eventType":"PRODUCT_UPDATED","productId":"shirt-m","parentId":"shirt","occurredAt":"2020-02-01T00:00:00Z"}
{"eventType":"ORDER_CREATED","orderId":"7","occurredAt":"2020-02-03T10:00:00Z","items":[{"productId":"shirt-s"},{"productId":"shirt-m"},{"productId":"cup","quantity":2}]}
`))
	s.expect(`select concat_ws(' ', product_id, order_count, units) from parent_metrics_daily`, "shirt 1 2", "cup 1 2")
}

// A mapping that began as a copy of a preset may lack the wholeCancels that the preset has.
func TestCopiesOfPresetsCancelWholeOrders(t *testing.T) {
	for preset, text := range map[string]string{
		"shopify": `Name,Cancelled at,Created at,Lineitem quantity,Lineitem price,Lineitem sku
#1,2020-02-04 10:00,2020-02-03 10:00,1,5,a
#1,,,2,5,b
`,
		"segment": `{"event":"Order Completed","timestamp":"2020-02-03T10:00:00Z","properties":{"order_id":1,"products":[{"sku":"a"},{"sku":"b","quantity":2,"price":5}]}}
{"event":"Order Cancelled","timestamp":"2020-02-04T10:00:00Z","properties":{"order_id":1,"products":[{"sku":"a"}]}}
`,
	} {
		copied, _, _ := strings.Cut(string(must(mapping.PresetText(preset))), "additions:")
		for added, left := range map[string][]string{"": nil, "wholeCancels: false": {"2020-02-03 b 0 0 1 2 10"}} {
			t.Run(preset+" "+added, func(t *testing.T) {
				s, q := newShop(t), request(t, importer.Events, text)
				q.Mapping = must(mapping.Parse([]byte(copied + added)))
				s.run(q)
				s.expect(countsQuery, left...)
			})
		}
	}
}

func TestWhatACompleteCatalogHidesComesBack(t *testing.T) {
	s := newShop(t)
	const hidden = `select id from products where hidden`
	complete := func(text string) importer.Request {
		q := request(t, importer.Products, "productId,price\n"+text)
		q.Complete = true
		return q
	}
	s.run(complete("a,1\nb,1\nc,1\nd,1\n"))
	s.refuses(complete(""), "would hide every product")
	s.refuses(complete("a,1\n,1\n"), "could hide that row's product")
	s.run(complete("a,2\nb,not a price\n"))
	s.expect(hidden, "c", "d")
	s.fromKafka(`{"eventType":"PRODUCT_UPDATED","productId":"d","hidden":true}`)
	if report := s.run(request(t, importer.Products, "productId,price\nc,3\nd,3\n")); report.Returning != 1 || report.Lacking != 2 {
		t.Errorf("got %+v", report)
	}
	s.expect(hidden, "d")

	market := complete("a,4\n")
	market.Mapping = must(market.Mapping.With(mapping.Shorthand{Segment: []string{"market:de"}}))
	if first, again := s.run(market), s.run(market); first.Lacking != 2 || again.Lacking != 0 {
		t.Errorf("a market lacks %d products, and then %d", first.Lacking, again.Lacking)
	}
	s.expect(hidden, "d")
}

func TestAnUnfinishedImportKeepsRoomForItsSegments(t *testing.T) {
	s := newShop(t)
	stores := func(name string) importer.Request {
		text := "eventType,occurredAt,productId,userId,segment.store\n"
		for i := range 300 {
			text += fmt.Sprintf("PRODUCT_LIKED,2020-02-03,a,%s%d,%[1]s%[2]d\n", name, i)
		}
		return request(t, importer.Events, text)
	}
	q := stores("north")
	q.Progress = func(stage string, _ int64) func(int64) {
		if stage == "booking" {
			s.refuses(stores("south"), "unfinished imports")
		}
		return func(int64) {}
	}
	s.run(q)
}

func TestFreeRowsLeaveNoLetterToReplay(t *testing.T) {
	s := newShop(t)
	q := request(t, importer.Events, "eventType,orderId,occurredAt,productId,finalAmount,currency\n"+
		"ORDER_CREATED,1,2020-02-03,a,5,EUR\nORDER_CREATED,2,2020-02-03,a,0,USD\nORDER_CREATED,3,2020-02-03,a,5,USD\n")
	q.SkipFree, q.OrderPrefixes = true, map[string]string{q.Files[0]: "x"}
	s.run(q)
	s.expect(`select convert_from(payload, 'UTF8')::json ->> 'orderId' from dead_letters`, "x3")
}

func TestWooCommerceSalesAndGuardedCells(t *testing.T) {
	q := request(t, importer.Products, `SKU,Name,Sale price,Regular price,Date sale price starts,Date sale price ends
'-B2,'Tis a bag,8,10,2099-01-01 0:00:00,
over,O,8,10,,2020-01-01 23:59:59
on,N,8,10,2020-01-01 0:00:00,2099-01-01 23:59:59
bad,B,8,10,someday,
`)
	q.Mapping = must(mapping.CatalogPreset("woocommerce"))
	got := strings.Join(must(try(t, q)), "\n")
	for _, want := range []string{"price:10,productId:-B2,productName:'Tis a bag", "price:10,productId:over", "price:8,productId:on", `0.csv:5: "someday"`} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}

	german := request(t, importer.Products, "Artikelnummer,Name,Regulärer Preis\nA,Tasse,3\n")
	german.Mapping = must(q.Mapping.With(mapping.Shorthand{})) // as the command does
	if _, err := try(t, german); err == nil || !strings.Contains(err.Error(), `aliases: {"SKU": YOUR HEADER}`) {
		t.Errorf("translated headers: %v", err)
	}
	german.Mapping = must(mapping.Parse([]byte("extends: woocommerce\naliases: {SKU: Artikelnummer, Regular price: Regulärer Preis}")))
	expect(t, german, "{eventType:PRODUCT_UPDATED,price:3,productId:A,productName:Tasse}")
}

func TestACompleteCatalogKeepsTheParentsAboveItsProducts(t *testing.T) {
	s := newShop(t)
	for _, link := range []string{"red shirt", "shirt tops", "blue sock", "moved old", "gone lost", "hen egg", "egg hen"} {
		id, parent, _ := strings.Cut(link, " ")
		s.fromKafka(fmt.Sprintf(`{"eventType":"PRODUCT_UPDATED","productId":%q,"parentId":%q,"occurredAt":"2020-02-01T00:00:00Z"}`, id, parent))
	}
	q := request(t, importer.Products, "productId,parentId,price\nred-s,red,1\nblue,,1\nmoved,new,1\nchick,hen,1\n")
	q.Complete = true
	if report := s.run(q); report.Lacking != 3 {
		t.Errorf("%d products are lacking, want 3", report.Lacking)
	}
	s.expect(`select id from products where hidden`, "old", "gone", "lost")
}
