package rankings_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/api/rankings"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// today is the board of the shop that newShop returns.
const today = "shoe 1.04, hat 0.5"

func newShop(t *testing.T) *ts.Shop {
	t.Parallel()
	s := ts.New(t, ts.Midday())
	yesterday := s.Noon(s.Today - 1)
	s.Book(slices.Concat(ts.Views(10, "hat", yesterday), ts.Views(2, "shoe", yesterday), ts.Views(4, "hat", s.Now), ts.Views(50, "secret", s.Now), []oracle.Event{
		ts.View("shoe", s.Now), ts.Like("shoe", "u", s.Now), ts.Order("1", "shoe/41", 3, "99", s.Now),
		ts.Update("shoe", yesterday, ts.Fields{"productName": "Shoe", "brandName": "Acme", "price": "33", "imageUrl": "https://example.com/s.jpg", "categories": []string{"Shoes > Trail"}}),
		ts.Update("shoe/41", yesterday, ts.Fields{"parentId": "shoe"}),
		ts.Update("secret", yesterday, ts.Fields{"hidden": true, "categories": []string{"Shoes"}, "brandName": "Acme"}),
		ts.Update("variant", yesterday, ts.Fields{"parentId": "secret"}),
	})...)
	s.Project()
	s.Publish(ranking.Weekly.Edition(s.Today))
	return s
}

func TestAPageHasTheDocumentedShape(t *testing.T) {
	s := newShop(t)
	replica := s.Serve(rankings.Settings{})
	var page struct {
		Period, BaseDate                                  string
		WindowDays, Page, Size, TotalElements, TotalPages int
		Content                                           []json.RawMessage
	}
	replica.Data("/rankings?size=1&period=daily", s.Key("read"), &page)
	s.Expect("heading", fmt.Sprintln(page.Period, page.BaseDate, page.WindowDays, page.Page, page.Size, page.TotalElements, page.TotalPages), fmt.Sprintln("DAILY", s.Today, 1, 0, 1, 2, 2))
	s.Expect("content", fmt.Sprintf("%s", page.Content),
		`[{"rank":1,"productId":"shoe","productName":"Shoe","brandName":"Acme","price":33,"currency":null,"imageUrl":"https://example.com/s.jpg","url":null,"inStock":true,"attributes":null,"score":1.04,"previousRank":2,`+
			`"breakdown":{"views":1,"likes":1,"orders":1,"units":3,"revenue":99,"signals":{"cart":0,"like":1,"order":1,"view":1},"carriedOver":0.02,`+
			`"points":{"views":0.1,"likes":0.2,"orders":0.7,"signals":{"cart":0,"like":0.2,"order":0.7,"view":0.1},"amount":0.02,"carriedOver":0.02}}}]`)

	for path, want := range map[string]string{
		"/rankings?page=2147483647&size=100":      `"totalElements":2,"totalPages":1,"content":[]`,
		"/rankings?period=WEEKLY&date=2020-01-01": `"aggregatedAt":null`,
		"/rankings?period=MONTHLY&date=99991231":  `"yearMonth":"9999-12"`,
		"/rankings?category=Unknown":              `"totalElements":0`,
		"/products/shoe%2F41":                     `"parentId":"shoe"`,
		"/ranks?productId=shoe%2F41":              `"categoryRanks":[{"category":"Shoes","rank":1},{"category":"Shoes`,
		"/ranks?productId=nobody":                 `{"productId":"nobody","rank":null,`,
	} {
		if got := replica.Get(path, ts.NoKey); got.Status != http.StatusOK || !strings.Contains(got.Body, want) {
			t.Errorf("%s: %d %s\nwant %s", path, got.Status, got.Body, want)
		}
	}
}

func TestEveryBadParameterIsNamed(t *testing.T) {
	s := newShop(t)
	replica := s.Serve(rankings.Settings{})
	for name, paths := range map[string][]string{
		"period":    {"/rankings?period=yearly", "/rankings?period=", "/rankings/hourly?period=DAILY", "/products/shoe?period=x", "/rankings/export?period=CUSTOM"},
		"date":      {"/rankings?date=2026-02-30", "/rankings?date=15.04.2026", "/rankings?date=19991231", "/rankings?date=20260415&date=20260416", "/rankings?period=HOURLY&date=20260415", "/ranks?productId=a&date=x"},
		"hour":      {"/rankings/hourly?hour=2026041524", "/rankings/hourly?hour=2020041510", "/rankings/hourly?hour=10", "/rankings?hour=2026041510", "/rankings/trending?hour=x", "/rankings/export?period=WEEKLY&hour=2026041510"},
		"page":      {"/rankings?page=-1", "/rankings?page=one", "/rankings?page=99999999999999999999"},
		"size":      {"/rankings?size=0", "/rankings?size=101", "/rankings?size=1.5"},
		"by":        {"/rankings?by=views", "/rankings/trending?by=units", "/products/shoe?by=x"},
		"from":      {"/rankings?to=2026-04-15", "/rankings?from=x&to=2026-04-15", "/rankings?from=20260401&to=20260415&period=DAILY"},
		"to":        {"/rankings?from=2026-04-15", "/rankings?from=20260415&to=20260414", "/rankings?from=20250101&to=20260102"},
		"category":  {"/rankings?category=%3E", "/rankings?category=" + strings.Repeat("x", 2049)},
		"brand":     {"/rankings?brand=%20"},
		"variants":  {"/rankings?variants=both"},
		"segment":   {"/rankings?segment=market", "/ranks?productId=a&segment=a%20b:c", "/groups?segment=market:", "/rankings?" + strings.Repeat("segment=a:b&", 65)},
		"include":   {"/rankings?include=hidden"},
		"format":    {"/rankings?format=xml", "/rankings/export?format=xml"},
		"weights":   {"/rankings/preview", "/rankings/preview?weights=view%3D-1", "/rankings/preview?weights=view%3D1&by=units", "/rankings?weights=view%3D1"},
		"productId": {"/ranks", "/ranks?productId=%00", "/ranks?" + strings.Repeat("productId=a&", 101), "/products/%ff", "/products/" + strings.Repeat("x", 129)},
		"catgory":   {"/rankings?catgory=Shoes"},
		"the query": {"/rankings?size=%zz"},
	} {
		for _, path := range paths {
			got := replica.Get(path, ts.AdminKey)
			var body struct {
				Meta struct{ Result, ErrorCode, Message string }
			}
			s.Must(json.Unmarshal([]byte(got.Body), &body))
			if got.Status != http.StatusBadRequest || body.Meta.ErrorCode != "BAD_REQUEST" || !strings.HasPrefix(strings.TrimPrefix(body.Meta.Message, `"`), name) {
				t.Errorf("%.80s: %d %s\nwant a 400 about %s", path, got.Status, got.Body, name)
			}
		}
	}
	for _, path := range []string{"/rankings?from=20250101&to=20260101&size=100", "/ranks?" + strings.Repeat("productId=a&", 100)} {
		s.Expect("at the limit", strconv.Itoa(replica.Get(path, ts.AdminKey).Status), "200")
	}
}

func TestCallersWithoutAKeySeeTheOrderAndNoMore(t *testing.T) {
	s := newShop(t)
	replica, read := s.Serve(rankings.Settings{}), s.Key("read")
	hour := "?hour=" + s.Now.UTC().Format("2006-01-02T15:04Z")
	for _, key := range []string{ts.NoKey, s.Key("ingest")} {
		for _, path := range []string{
			"/rankings", "/rankings?format=csv", "/rankings?period=WEEKLY", "/rankings?period=LAST_30_DAYS", "/rankings?category=Shoes", "/rankings?brand=Acme",
			"/rankings/hourly" + hour, "/rankings/trending" + hour, "/products/shoe", "/ranks?productId=shoe",
		} {
			replica.Get(path, read) // so that a fuller answer is in the cache
			got := replica.Get(path, key)
			body := strings.Replace(got.Body, `"by":"score"`, "", 1)
			leaks := func(word string) bool { return strings.Contains(body, word) }
			if got.Status != http.StatusOK || slices.ContainsFunc([]string{"score", "breakdown", "views", "units", "revenue", "secret"}, leaks) {
				t.Errorf("%s: %d %s", path, got.Status, got.Body)
			}
		}
	}
	for _, path := range []string{"/rankings?by=units", "/rankings?by=revenue", "/rankings?include=all", "/rankings?from=20260101&to=20260102", "/rankings/export", "/ranks?productId=shoe&by=units", "/weights"} {
		s.Expect(path+" with and without a key", fmt.Sprint(replica.Get(path, read).Status, replica.Get(path, ts.NoKey).Status), "200 401")
	}
	for _, id := range []string{"secret", "variant"} {
		s.Expect(id+" with and without a key", fmt.Sprint(replica.Get("/products/"+id, read).Status, replica.Get("/products/"+id, ts.NoKey).Status), "200 404")
		s.Expect(id, replica.Get("/products/"+id, ts.NoKey).Body, replica.Get("/products/nobody", ts.NoKey).Body)
	}
	replica.Await("/rankings?include=all", "secret 5, "+today)

	var page boards.Page
	s.Serve(rankings.Settings{PublicScores: true}).Data("/rankings", ts.NoKey, &page)
	s.Expect("public scores, and the breakdown", fmt.Sprint(ts.Spell(page.Content), " ", page.Content[0].Breakdown), today+" <nil>")
}

func TestETagsAndCaching(t *testing.T) {
	s := newShop(t)
	replica := s.Serve(rankings.Settings{})
	first := replica.Get("/rankings", ts.NoKey)
	tag := first.Header.Get("ETag")
	again := s.Serve(rankings.Settings{}).Get("/rankings", ts.NoKey, "If-None-Match", `"other", `+tag)
	s.Expect("the same tag on another replica", fmt.Sprint(again.Status, again.Body, again.Header.Get("ETag")), "304"+tag)

	keyed := replica.Get("/rankings", ts.AdminKey, "If-None-Match", tag)
	s.Expect("the same tag with a key", strconv.Itoa(keyed.Status), "200")
	if caching := first.Header.Get("Cache-Control"); !strings.HasPrefix(caching, "public") || !strings.Contains(first.Header.Get("Vary"), "Authorization") {
		t.Errorf("without a key: %v", first.Header)
	}
	for _, path := range []string{"/rankings", "/rankings/export", "/products/secret", "/blocks"} {
		if caching := replica.Get(path, ts.AdminKey).Header.Get("Cache-Control"); !strings.Contains(caching, "private") && !strings.Contains(caching, "no-store") {
			t.Errorf("%s with a key: Cache-Control is %q", path, caching)
		}
	}

	s.Book(ts.Views(9, "hat", s.Now)...)
	s.Await("the tag after a change", func() string { return strconv.Itoa(replica.Get("/rankings", ts.NoKey, "If-None-Match", tag).Status) }, "200")
}

func TestExportsReachAnyDepthAndLongAnswersAreCompressed(t *testing.T) {
	s := newShop(t)
	var views []oracle.Event
	for n := range 300 {
		views = append(views, ts.View(`"`+strconv.Itoa(n), s.Now))
	}
	s.Book(views...)
	replica := s.Serve(rankings.Settings{})
	export := replica.Page("/rankings/export")
	last := export.Content[len(export.Content)-1]
	s.Expect("export", fmt.Sprintln(export.TotalElements, ts.Spell(export.Content[:2]), last.Rank, last.ProductID), "302 "+today+" 302 \"299\n")
	replica.Await("/rankings/export?category=Shoes&by=revenue", "shoe 99")
	replica.Await("/rankings/export?date=20200101", "")

	for _, path := range []string{"/rankings?include=all", "/rankings/export", "/rankings/export?format=csv"} {
		plain, packed := replica.Get(path, ts.AdminKey, "Accept-Encoding", "gzip;q=0"), replica.Get(path, ts.AdminKey, "Accept-Encoding", "br, gzip")
		s.Expect(path, plain.Header.Get("Content-Encoding")+"/"+packed.Header.Get("Content-Encoding"), "/gzip")
		reader, err := gzip.NewReader(strings.NewReader(packed.Body))
		s.Must(err)
		unpacked, err := io.ReadAll(reader)
		s.Must(err)
		s.Expect(path, string(unpacked), plain.Body)
	}
}

func TestAPreviewChangesNothingAndNewWeightsReachEveryBoard(t *testing.T) {
	s := newShop(t)
	replica := s.Serve(rankings.Settings{})
	const path = "/rankings/preview?weights=view%3D1,carryOver%3D0"
	s.Expect("preview", ts.Join(replica.Page(path).Content, func(item boards.Item) string {
		return fmt.Sprintf("%s %s, now %d with %s", item.ProductID, item.Score, *item.Present.Rank, *item.Present.Score)
	}), "hat 4, now 2 with 0.5, shoe 1.92, now 1 with 1.04")
	s.Expect("preview with a read key", strconv.Itoa(replica.Get(path, s.Key("read")).Status), "403")
	s.Expect("the board", ts.Spell(replica.Page("/rankings").Content), today)

	// Neither Redis nor the published week is written again.
	_, err := s.Ledger.SetWeights(t.Context(), "view=1,carryOver=0", "test")
	s.Must(err)
	replica.Await("/rankings", "hat 4, shoe 1.92")
	replica.Await("/rankings?period=WEEKLY", "hat 14, shoe 3.92")
}

func TestBlocksApplyOnEveryReplicaAndAreRecorded(t *testing.T) {
	s := newShop(t)
	one, other := s.Serve(rankings.Settings{}), s.Serve(rankings.Settings{})
	s.Expect("with a read key", strconv.Itoa(one.Send(http.MethodPut, "/blocks/shoe", s.Key("read")).Status), "403")
	for _, id := range []string{"shoe", "shoe", "not%2Fyet"} {
		s.Expect("block", strconv.Itoa(one.Send(http.MethodPut, "/blocks/"+id, ts.AdminKey).Status), "200")
	}
	other.Await("/rankings", "hat 0.5")
	other.Await("/rankings?period=WEEKLY", "hat 1.4")
	var list struct{ Content []ledger.Block }
	other.Data("/blocks", ts.AdminKey, &list)
	s.Expect("blocks", ts.Join(list.Content, func(b ledger.Block) string { return b.ProductID }), "not/yet, shoe")

	s.Expect("unblock", strconv.Itoa(one.Send(http.MethodDelete, "/blocks/shoe", ts.AdminKey).Status), "200")
	other.Await("/rankings", today)
	s.Expect("changes", s.SQL(`select action, subject from changes where actor like 'key _%' order by id`), "block shoe, block not/yet, unblock shoe")
}

func TestAPublishedBoardShowsOnEveryReplica(t *testing.T) {
	s := newShop(t)
	replicas := []*ts.Replica{s.Serve(rankings.Settings{}), s.Serve(rankings.Settings{})}
	s.Book(ts.Views(3, "cap", s.Now)...)
	for _, replica := range replicas {
		replica.Await("/rankings", today+", cap 0.3")
		s.Expect("the week as published", ts.Spell(replica.Page("/rankings?period=WEEKLY").Content), "hat 1.4, shoe 1.22")
	}
	s.Publish(ranking.Weekly.Edition(s.Today))
	for _, replica := range replicas {
		replica.Await("/rankings?period=WEEKLY", "hat 1.4, shoe 1.22, cap 0.3")
	}
}
