package rankings_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/api/rankings"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestVariantsGroupsAndWhatIsIncluded(t *testing.T) {
	s := newShop(t)
	s.Book(ts.Order("2", "cap", 2, "", s.Now), ts.Order("3", "fee", 1, "", s.Now),
		ts.Update("cap", s.Now, ts.Fields{"inStock": false}), ts.Update("hat", s.Now, ts.Fields{"brandName": "Other", "categories": []string{"Shoes"}}))
	s.Must(s.Ledger.SetBlocked(t.Context(), "fee", true, "test"))
	s.Project()
	read := s.Key("read")
	replica := s.Serve(rankings.Settings{})
	const ids = "content.#.productId"
	for _, c := range []struct{ path, key, part, want string }{
		{"/rankings?variants=apart", ts.NoKey, "[variants," + ids + "]", `["apart",["shoe/41","hat","shoe"]]`},
		{"/rankings?variants=apart&brand=Acme", ts.NoKey, ids, `["shoe/41","shoe"]`},
		{"/rankings/export?variants=apart", read, ids, `["shoe/41","hat","shoe"]`},
		{"/ranks?variants=apart&productId=shoe&productId=shoe%2F41", ts.NoKey, "content.#.rank", `[3,1]`},
		{"/products/shoe/history?variants=apart", ts.NoKey, "content.@reverse.0.rank", `3`},
		{"/rankings?variants=alone", ts.NoKey, "", "400"},
		{"/rankings?category=Shoes", ts.NoKey, ids, `["shoe","hat"]`},
		{"/rankings?category=Shoes&brand=Other", ts.NoKey, ids, `["hat"]`},
		{"/rankings?include=listed", ts.NoKey, ids, `["shoe","hat"]`},
		{"/rankings?include=unblocked", ts.NoKey, "", "401"},
		{"/rankings?by=units", read, ids, `["shoe"]`},
		{"/rankings?by=units&include=unblocked", read, "content.#.[productId,inStock]", `[["shoe",true],["cap",false]]`},
		{"/rankings?by=units&include=all", read, "content.#.[productId,blocked]", `[["shoe"],["cap"],["fee",true]]`},
		{"/rankings/export", read, "content.0.[productName,previousRank,breakdown.units]", `["Shoe",2,3]`},
		{"/rankings/export?details=false", read, "content.0", `{"rank":1,"productId":"shoe","score":1.04}`},
	} {
		s.Expect(c.path, pick(replica, c.path, c.key, c.part), c.want)
	}
	s.Expect("a short export", replica.Get("/rankings/export?format=csv&details=false", read).Body, "\uFEFFrank,productId,score\n1,shoe,1.04\n2,hat,0.5\n")
}

func TestWithoutAKeyAProductInManyCategoriesHasTheBroadestRanks(t *testing.T) {
	s := newShop(t)
	var categories []string
	for i := range 256 {
		categories = append(categories, fmt.Sprintf("c%03d > a > b > c > d", i))
	}
	s.Book(ts.Update("hat", s.Now, ts.Fields{"categories": categories}))
	s.Project()
	read := s.Key("read")
	replica := s.Serve(rankings.Settings{})
	// A 503 leaves what was worked out, so asking again gets further.
	count := func(path, key, part string) func() string {
		return func() string { return pick(replica, path, key, part) }
	}
	s.Await("one product", count("/products/hat", ts.NoKey, `[categoryRanks.#,categoryRanks.#(category%"*> d")]`), "[1024]")
	hundred := "/ranks?productId=hat" + strings.Repeat("&productId=hat", 99)
	s.Await("a hundred", count(hundred, ts.NoKey, "content.0.categoryRanks.[#,15.category]"), `[16,"c015"]`)
	s.Expect("with a key", count("/products/hat", read, "categoryRanks.#")(), "1280")
}
