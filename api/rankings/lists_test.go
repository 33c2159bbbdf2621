package rankings_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/api/rankings"
	"github.com/shelfrank/shelfrank/internal/ranking"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// newBestSellers has the shoe as its one best seller. The hat only fills the list.
func newBestSellers(t *testing.T) *ts.Shop {
	s := newShop(t)
	s.Book(ts.Order("2", "shoe/42", 1, "", s.Now), ts.Update("shoe/42", s.Now, ts.Fields{"parentId": "shoe"}), ts.Update("hat", s.Now, ts.Fields{"categories": []string{"Hats"}}))
	s.Project()
	return s
}

func TestAListGivesItsOrderToAllAndItsValuesToAKey(t *testing.T) {
	s := newBestSellers(t)
	read := s.Key("read")
	replica, yesterday := s.Serve(rankings.Settings{}), (s.Today - 1).String()
	for _, c := range []struct{ path, key, part, want string }{
		{"/lists/best-sellers", ts.NoKey, "[list,halfLifeDays,content.#.[productId,filled,score,breakdown]]", `["best-sellers",[["shoe"],["hat",true]]]`},
		{"/lists/best-sellers", read, "[halfLifeDays,content.#.[score,breakdown.ordersInYear]]", `[90,[[2,2],[]]]`},
		{"/lists/best-sellers?fill=false", ts.NoKey, "content.#.productId", `["shoe"]`},
		{"/lists/best-sellers?category=Hats", ts.NoKey, "content.#.productId", `["hat"]`},
		{"/lists/best-sellers?fill=maybe", ts.NoKey, "", "400"},
		{"/lists/popular?date=" + yesterday, ts.NoKey, "", "401"},
		{"/lists/popular?date=" + yesterday, read, "content.#.productId", `["hat","shoe"]`},
		{"/ranks?productId=hat&list=popular&date=" + yesterday, ts.NoKey, "", "401"},
		{"/ranks?productId=shoe&productId=hat&list=best-sellers", ts.NoKey, "content.#.[rank,categoryRanks.#]", `[[1,2],[null,0]]`},
		{"/products/shoe%2F41?list=best-sellers", ts.NoKey, "rank", "1"},
		{"/rankings/export?list=best-sellers", read, "content.#.[productId,score]", `[["shoe",2]]`},
		{"/rankings/export?list=best-sellers&period=weekly", read, "", "400"},
		{"/lists/unknown", read, "", "404"},
	} {
		s.Expect(c.path, pick(replica, c.path, c.key, c.part), c.want)
	}
	s.Expect("with public scores", pick(s.Serve(rankings.Settings{PublicScores: true}), "/lists/best-sellers", ts.NoKey, "[halfLifeDays,content.0.score]"), "[2]")
	s.Expect("caching", replica.Get("/lists/popular", ts.NoKey).Header.Get("Cache-Control"), "public, max-age=60, stale-while-revalidate=2, stale-if-error=600")
	s.Expect("caching with a key", replica.Get("/lists/popular", read).Header.Get("Cache-Control"), "private, no-cache")
	s.Expect("CSV", replica.Get("/lists/best-sellers?format=csv&page=1&size=1", ts.NoKey).Body,
		"\uFEFFrank,productId,productName,brandName,price,previousRank,currency,url,inStock,hidden,filled\n2,hat,,,,,,,true,false,true\n")
}

func TestAPrivateListLooksUnknownWithoutAReadKey(t *testing.T) {
	s := newBestSellers(t)
	_, err := s.Ledger.SetList(t.Context(), "ours", ranking.ListChange{Private: new(true)}, "test")
	s.Must(err)
	read, ingest := s.Key("read"), s.Key("ingest")
	replica := s.Serve(rankings.Settings{})
	for _, path := range []string{"/lists/ours", "/ranks?productId=shoe&list=ours", "/products/shoe?list=ours", "/products/shoe?date=2020-01-01&list=ours"} {
		s.Expect(path+" with a read key", fmt.Sprint(replica.Get(path, read).Status), "200")
		for _, key := range []string{ts.NoKey, ingest} {
			private, unknown := replica.Get(path, key), replica.Get(strings.ReplaceAll(path, "ours", "none"), key)
			s.Expect(path, fmt.Sprintln(private.Status, private.Header.Get("Cache-Control"), private.Body), fmt.Sprintln(404, "no-store", strings.ReplaceAll(unknown.Body, "none", "ours")))
		}
	}
}

func TestAnAdminChangesRecipes(t *testing.T) {
	s := newBestSellers(t)
	admin := s.Key("admin")
	replica := s.Serve(rankings.Settings{})
	put := func(body string) string {
		return gjson.Get(replica.SendBody(http.MethodPut, "/lists/gifts", admin, body).Body, "[data,meta.message].0").String()
	}
	const recipe = `{"name":"gifts","weights":{"cart":0.3,"order":1},"halfLife":7,"minOrders":2,"launchedWithin":0,"borrow":0,"cacheSeconds":5,"private":false}`
	for _, c := range []struct{ body, want string }{
		{`{"weights":{"order":1,"cart":0.3},"halfLife":7,"minOrders":2,"cacheSeconds":5}`, recipe},
		{`{}`, recipe},
		{`{"weights":null,"halfLife":"auto"}`, `"weights":null,"halfLife":"auto","minOrders":2`},
		{recipe, recipe},
		{``, "one JSON object"},
		{`{"halflife_days":3}`, `unknown field "halflife_days"`},
		{`{"minOrders":"two"}`, "minOrders cannot be"},
		{`{"weights":{"sales":1}}`, "sales"},
		{`{"cacheSeconds":36028797018963968}`, "the cache time"},
		{`{"name":"other"}`, "not the one in the path"},
	} {
		if got := put(c.body); !strings.Contains(got, c.want) {
			t.Errorf("%s gave %s, want %s", c.body, got, c.want)
		}
	}
	s.Expect("the recipe", pick(replica, "/lists/gifts/recipe", admin, "@this"), recipe)
	s.Expect("all", pick(replica, "/lists", admin, "content.#.name"), `["best-sellers","popular","most-wished","new-arrivals","gifts"]`)
	caching := func() string {
		return strings.Split(replica.Get("/lists/gifts", ts.NoKey).Header.Get("Cache-Control"), ", stale")[0]
	}
	s.Await("caching", caching, "public, max-age=5")
	for _, want := range []string{"200", "404"} {
		s.Expect("delete", fmt.Sprint(replica.Send(http.MethodDelete, "/lists/gifts", admin).Status), want)
	}
	s.Await("caching once deleted", caching, "no-store")
	s.Expect("the record", s.SQL(`select count(*) from changes where action = 'list' and actor like 'key %'`), "4")
}
