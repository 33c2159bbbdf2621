package rankings_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/api/rankings"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

var publicMarkets = rankings.Settings{PublicSegments: []string{"market", "channel"}}

// in gives events a segment, from labels such as "market:de channel:app".
func in(labels string, events ...oracle.Event) []oracle.Event {
	segment := map[string]string{}
	for label := range strings.FieldsSeq(labels) {
		name, value, _ := strings.Cut(label, ":")
		segment[name] = value
	}
	for i := range events {
		fields := ts.Fields{"segment": segment}
		maps.Copy(fields, events[i].Fields)
		events[i].Fields = fields
	}
	return events
}

// newMarkets returns a shop whose hat leads in Germany, and whose shoe leads in France and overall. The name tier is private.
func newMarkets(t *testing.T) *ts.Shop {
	t.Parallel()
	s := ts.New(t, ts.Midday())
	_, err := s.Ledger.ClaimCurrency(t.Context(), "EUR")
	s.Must(err)
	before := s.Now.Add(-time.Minute)
	s.Book(slices.Concat(
		in("market:de channel:web", ts.Views(30, "hat", s.Now)...), in("market:de channel:app", ts.Views(20, "shoe", s.Now)...),
		in("market:fr channel:app tier:gold", ts.Views(40, "shoe", s.Now)...), ts.Views(10, "shoe", s.Now),
		[]oracle.Event{
			ts.Update("hat", before, ts.Fields{"productName": "Hat", "price": "10", "url": "https://shop.example/hat", "categories": []string{"Hats"}}),
			ts.Update("shoe", before, ts.Fields{"productName": "Shoe", "price": "30", "brandName": "Acme", "categories": []string{"Shoes"}}),
		})...)
	s.Project()
	s.Publish(ranking.Weekly.Edition(s.Today), ranking.Monthly.Edition(s.Today))
	return s
}

// pick returns the part of an answer's data that a gjson path names.
func pick(r *ts.Replica, path, key, part string) string {
	answer := r.Get(path, key)
	if answer.Status != http.StatusOK {
		return fmt.Sprint(answer.Status)
	}
	return gjson.Get(answer.Body, "data."+part).Raw
}

func TestEveryBoardTakesASegment(t *testing.T) {
	s := newMarkets(t)
	replica, date := s.Serve(publicMarkets), "&date="+s.Today.String()
	for _, board := range []string{
		"/rankings?period=daily", "/rankings?period=weekly", "/rankings?period=monthly", "/rankings?period=last_30_days" + date,
		"/rankings?from=" + (s.Today - 3).String() + "&to=" + s.Today.String(), "/rankings/hourly?hour=" + s.Now.UTC().Format(time.RFC3339),
		"/rankings/preview?weights=like=1", "/rankings/export?period=weekly",
	} {
		for segments, want := range map[string]string{
			"":                                       "shoe 7, hat 3",
			"&segment=market:de":                     "hat 3, shoe 2",
			"&segment=market:de&segment=market:de":   "hat 3, shoe 2",
			"&segment=market:de&segment=market:fr":   "shoe 6, hat 3",
			"&segment=market:de&segment=channel:app": "shoe 2",
			"&segment=market:de&category=Shoes":      "shoe 2",
			"&segment=channel:app&brand=Acme":        "shoe 6",
			"&segment=market:de&segment=tier:gold":   "",
			"&segment=market:nowhere":                "",
		} {
			s.Expect(board+segments, ts.Spell(replica.Page(board+segments).Content), want)
		}
	}
	for _, c := range []struct{ path, part, want string }{
		{"/rankings?segment=market:de&segment=channel:app", "segment", `["channel:app","market:de"]`},
		{"/rankings/trending?segment=market:de", "content.#.productId", `["hat","shoe"]`},
		{"/products/hat", "ranks", `{"hourly":2,"daily":2,"weekly":2,"monthly":2}`},
		{"/products/hat?segment=market:de", "ranks", `{"hourly":1,"daily":1,"weekly":1,"monthly":1}`},
		{"/products/hat?segment=market:fr", "[rank,categoryRanks]", `[null,[]]`},
		{"/ranks?productId=hat&productId=shoe&segment=market:de", "content.#.rank", `[1,2]`},
		{"/products/shoe/history?segment=market:de", "content.@reverse.0.rank", `2`},
		{"/rankings?segment=market", "", "400"},
		{"/groups?segment=market:", "", "400"},
	} {
		s.Expect(c.path, pick(replica, c.path, ts.NoKey, c.part), c.want)
	}

	s.Book(in("market:de", ts.Views(20, "shoe", s.Now)...)...)
	replica.Await("/rankings?segment=market:de", "shoe 4, hat 3")
}

func TestAPrivateSegmentNeedsAReadKey(t *testing.T) {
	s := newMarkets(t)
	read, ingest := s.Key("read"), s.Key("ingest")
	replica := s.Serve(publicMarkets)
	for _, path := range []string{
		"/rankings?", "/rankings?format=csv&", "/rankings/hourly?", "/rankings/trending?", "/products/shoe?", "/products/shoe/history?",
		"/ranks?productId=shoe&", "/groups?", "/rankings?segment=market:fr&",
	} {
		// The answer to the key is in memory by the time that the others ask.
		got := fmt.Sprint(replica.Get(path+"segment=tier:gold", read).Status, replica.Get(path+"segment=tier:gold", ingest).Status)
		known := replica.Get(path+"segment=tier:gold", ts.NoKey)
		s.Expect(path, fmt.Sprint(got, " ", known.Status), "200 403 401")
		s.Expect(path+" with an unknown value", replica.Get(path+"segment=tier:tin", ts.NoKey).Body, known.Body)
		s.Expect(path+" with an unknown name", replica.Get(path+"segment=rung:gold", ts.NoKey).Body, strings.ReplaceAll(known.Body, "tier", "rung"))
	}
	const public = `{"channel":["app","web"],"market":["de","fr"]`
	s.Expect("with a key", pick(replica, "/groups", read, "segments"), public+`,"tier":["gold"]}`)
	s.Expect("without a key", pick(replica, "/groups", ts.NoKey, "segments"), public+"}")
	s.Expect("with an ingest key", pick(replica, "/groups", ingest, "segments"), public+"}")

	closed := s.Serve(rankings.Settings{})
	s.Expect("no public names", pick(closed, "/groups", ts.NoKey, "segments")+pick(closed, "/rankings?segment=market:de", ts.NoKey, ""), "{}401")
}

func TestAMarketHasItsOwnListingAndStock(t *testing.T) {
	s := newMarkets(t)
	replica := s.Serve(publicMarkets)
	await := func(path, part, want string) {
		t.Helper()
		s.Await(path, func() string { return pick(replica, path, ts.NoKey, part) }, want)
	}
	const (
		listing, german = "[productName,price,currency,url]", "?segment=market:de"
		shops, own      = `["Hat",10,"EUR","https://shop.example/hat"]`, `["Hut",12,"CHF","https://shop.example/hut"]`
	)
	await("/rankings"+german, "content.0."+listing, shops)
	s.Book(in("market:de", ts.Update("hat", s.Now, ts.Fields{"productName": "Hut", "price": "12", "currency": "CHF", "url": "https://shop.example/hut"}))...)
	await("/rankings"+german, "content.0."+listing, own)
	await("/rankings"+german+"&segment=channel:web", "content.0."+listing, own)
	await("/products/hat"+german, listing, own)
	await("/products/hat", listing, shops)
	await("/rankings"+german+"&segment=market:fr", "content.1."+listing, shops)
	if file := replica.Get("/rankings"+german+"&format=csv", ts.NoKey).Body; !strings.Contains(file, "\n1,hat,Hut,,12,,CHF,https://shop.example/hut,true,false\n") {
		t.Errorf("the CSV file lacks the market's listing:\n%s", file)
	}

	s.Book(in("market:de", ts.Update("shoe", s.Now, ts.Fields{"inStock": false}))...)
	await("/rankings"+german, "content.#.productId", `["hat"]`)
	await("/products/shoe"+german, "[inStock,rank]", `[false,null]`)
	await("/groups"+german, "[categories,brands]", `[["Hats"],[]]`)
	await("/rankings", "content.#.productId", `["shoe","hat"]`)
	await("/rankings"+german+"&segment=market:fr", "content.#.productId", `["shoe","hat"]`)
	s.Expect("include=all", pick(replica, "/rankings"+german+"&include=all", ts.AdminKey, "content.#.inStock"), `[true,false]`)

	later := s.Now.Add(time.Second)
	s.Book(in("market:de", ts.Update("shoe", later, ts.Fields{"inStock": nil}), ts.Update("hat", later, ts.Fields{"hidden": true}))...)
	await("/rankings"+german, "content.#.productId", `["shoe"]`)
	await("/products/hat"+german, "", "404")
	await("/products/hat/history"+german, "", "404")
	await("/products/hat", "rank", "2")
}

func TestABoardByOrdersCountsOrdersAndNeedsAKey(t *testing.T) {
	s := newMarkets(t)
	s.Book(slices.Concat(
		in("market:de", ts.Order("1", "hat", 1, "10", s.Now), ts.Order("2", "hat", 1, "10", s.Now), ts.Order("3", "shoe", 9, "270", s.Now)),
		in("market:fr", ts.Order("4", "shoe", 1, "30", s.Now)), []oracle.Event{ts.Cancel("4", s.Now)})...)
	replica := s.Serve(publicMarkets)
	s.Expect("the shop", ts.Spell(replica.Page("/rankings?by=orders").Content), "hat 2, shoe 1")
	s.Expect("France", ts.Spell(replica.Page("/rankings?by=orders&segment=market:fr").Content), "")
	s.Expect("without a key", pick(replica, "/rankings?by=orders", ts.NoKey, ""), "401")
}

func TestEverySignalIsInTheBreakdownAndInCSV(t *testing.T) {
	s := newMarkets(t)
	cart := oracle.Event{Type: "PRODUCT_CARTED", Product: "hat", At: s.Now}
	s.Book(append(in("market:de", cart, cart), cart)...)
	replica := s.Serve(publicMarkets)
	const hat = `content.#(productId=="hat").[score,breakdown.signals.cart,breakdown.signals.view,breakdown.points.signals.cart]`
	for path, want := range map[string]string{
		"/rankings":                          "[3,3,30,0]",
		"/rankings?segment=market:de":        "[3,2,30,0]",
		"/rankings/preview?weights=cart=0.5": "[4.5,3,30,1.5]",
	} {
		s.Expect(path, pick(replica, path, ts.AdminKey, hat), want)
	}
	s.Expect("the signals", pick(replica, "/signals", ts.AdminKey, "content.#.name"), `["view","like","order","cart"]`)
	s.Expect("CSV", replica.Get("/rankings?segment=market:de&size=1&format=csv", ts.AdminKey).Body,
		"\uFEFFrank,productId,productName,brandName,price,previousRank,score,views,likes,orders,units,revenue,carriedOver,currency,url,inStock,hidden,cart\n"+
			"1,hat,Hat,,10,,3,30,0,0,0,0,0,EUR,https://shop.example/hat,true,false,2\n")

	_, err := s.Ledger.SetWeights(t.Context(), "cart=2", "a test")
	s.Must(err)
	replica.Await("/rankings?period=weekly", "hat 9, shoe 7")
}

func TestAPriceChangeDropsNoCachedRanking(t *testing.T) {
	s := newMarkets(t)
	service := boards.New(s.Mirror, s.Live, s.Depth)
	german := []string{"market:de"}
	requests := []boards.Request{{}, {Period: "weekly"}, {Period: "monthly", Category: "Hats"}, {Period: "trending"}, {Segments: german}, {Period: "monthly", Segments: german}}
	read := func() (all []*boards.Board) {
		state := s.State()
		for _, request := range requests {
			q, err := request.Query(state, s.Ledger.Calendar, s.Now)
			s.Must(err)
			board, err := service.Board(t.Context(), state, q, boards.Trusted)
			s.Must(err)
			all = append(all, board)
		}
		return all
	}
	// A segment's first entry numbers it, which is a change to the shop's definitions.
	s.Book(in("market:de", ts.Update("shoe", s.Now, ts.Fields{"price": "31"}))...)
	s.Project()
	before := read()
	s.Book(append(in("market:de", ts.Update("hat", s.Now, ts.Fields{"price": "12"})), ts.Update("hat", s.Now, ts.Fields{"price": "11"}))...)
	for i, board := range read() {
		if board != before[i] {
			t.Errorf("%+v was ranked again", requests[i])
		}
	}
}
