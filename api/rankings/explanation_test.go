package rankings_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/api/rankings"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestSearchingProducts(t *testing.T) {
	t.Parallel()
	s := ts.New(t, ts.Midday())
	german := ts.Update("apron", s.Now, ts.Fields{"productName": "Schürze"})
	german.Segment = oracle.Segment{"market": "de"}
	s.Book(german,
		ts.Update("apron", s.Now, ts.Fields{"productName": "Linen apron (100%)"}),
		ts.Update("mug", s.Now, ts.Fields{"productName": "Tall enamel cup"}),
		ts.Update("7", s.Now, ts.Fields{"productName": "Mug rack, oak", "hidden": true}),
		ts.Update("8", s.Now, ts.Fields{"productName": "Big mug"}),
		ts.Update("9", s.Now, ts.Fields{"productName": "A mug", "parentId": "8"}),
		ts.View("unnamed-mug", s.Now))
	read, replica := s.Key("read"), s.Serve(rankings.Settings{PublicScores: true})
	for text, want := range map[string]string{
		"mug":      `["mug","7","8","unnamed-mug","9"]`,
		" OAK mug": `["7"]`,
		"SCHÜRZE":  `["apron"]`,
		"(100%)":   `["apron"]`,
		`.*\`:      `[]`,
		"_":        `[]`,
		" ":        "400",
		"\x00":     "400",
		"\xff":     "400",

		strings.Repeat("a", 201): "400",
	} {
		s.Expect(text, pick(replica, "/products?q="+url.QueryEscape(text), read, "content.#.productId"), want)
	}
	s.Expect("a size", pick(replica, "/products?q=mug&size=1", read, "content.#"), "1")
	s.Expect("in a market", pick(replica, "/products?q=linen&segment=market:de", read, "content.#.productName"), `["Schürze"]`)
	s.Expect("without a key", pick(replica, "/products?q=mug", ts.NoKey, ""), "401")
}

func TestExplainingAProduct(t *testing.T) {
	t.Parallel()
	s := ts.New(t, ts.Midday())
	s.Depth = 2
	for i, id := range []string{"e", "d", "c", "b", "a"} {
		s.Book(ts.Views(i+1, id, s.Now)...)
	}
	s.Book(ts.Order("1", "fee", 1, "", s.Now), ts.Order("2", "old", 1, "", s.Noon(s.Today-40)), ts.View("gone", s.Now),
		ts.Update("gone", s.Now, ts.Fields{"hidden": true, "inStock": false}), ts.Update("d", s.Now, ts.Fields{"brandName": "Acme"}),
		ts.Update("small", s.Now, ts.Fields{"parentId": "b"}))
	s.Must(s.Ledger.SetBlocked(t.Context(), "fee", true, "test"))
	_, err := s.Ledger.SetList(t.Context(), "secret", ranking.ListChange{Private: new(true)}, "test")
	s.Must(err)
	read, replica := s.Key("read"), s.Serve(rankings.Settings{PublicScores: true})
	for _, c := range []struct{ id, query, key, want string }{
		{"a", "", read, `["a",1,0.5,[]]`},
		{"e", "", read, `["e",5,0.1,"d",[]]`},
		{"small", "", read, `["b",2,0.4,"a",[]]`},
		{"small", "variants=apart", read, `["small",null,["NO_VALUE"]]`},
		{"d", "brand=Acme", read, `["d",1,0.2,[]]`},
		{"e", "brand=Acme", read, `["e",null,["OTHER_GROUP"]]`},
		{"e", "category=None&list=popular", read, `["e",null,["OTHER_GROUP"]]`},
		{"e", "segment=market:none", read, `["e",null,["NO_VALUE"]]`},
		{"gone", "", read, `["gone",null,["HIDDEN","OUT_OF_STOCK"]]`},
		{"gone", "include=unblocked", read, `["gone",6,0.1,"e",[]]`},
		{"fee", "by=orders", read, `["fee",null,["BLOCKED"]]`},
		{"fee", "by=orders&include=all", read, `["fee",1,1,[]]`},
		{"d", "list=popular", read, `["d",5,0.2,"c",[]]`},
		{"old", "list=best-sellers", read, `["old",null,["TOO_FEW_ORDERS"]]`},
		{"old", "list=new-arrivals", read, `["old",null,["NOT_NEW"]]`},
		{"a", "weights=view=1", ts.AdminKey, `["a",1,5,[]]`},
		{"a", "weights=view=1", read, "403"},
		{"a", "", ts.NoKey, "401"},
		{"unknown", "", read, "404"},
	} {
		path := fmt.Sprintf("/products/%s/explanation?%s", c.id, c.query)
		s.Expect(path, pick(replica, path, c.key, "[rankedAs.productId,rank,score,above.productId,reasons]"), c.want)
	}
	s.Expect("the lists without a key", pick(replica, "/groups", ts.NoKey, "lists.@reverse.0"), `"new-arrivals"`)
	s.Expect("the lists with one", pick(replica, "/groups", read, "lists.@reverse.0"), `"secret"`)
}
