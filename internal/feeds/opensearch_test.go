//go:build opensearch

package feeds_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/searchindex"
)

// openSearch reaches its index through an alias, as shops do.
type openSearch struct {
	*searchindex.Server
	t     *testing.T
	alias string
}

func (o openSearch) do(method, path, body string) { ask(o.t, method, o.URL+path, "", body, nil) }

func (o openSearch) put(ids ...string) {
	for _, id := range ids {
		o.do(http.MethodPut, "/"+o.alias+"/_doc/"+id, fmt.Sprintf(`{"id":%q,"name":"Product"}`, id))
	}
}

func (o openSearch) swapIn(ids ...string) {
	openSearch{o.Server, o.t, "second"}.put(ids...)
	o.do(http.MethodPost, "/_aliases", `{"actions":[{"remove":{"index":"first","alias":"products"}},{"add":{"index":"second","alias":"products"}}]}`)
}

func (o openSearch) sorted() (documents []document) {
	var answer struct {
		Hits struct {
			Hits []struct {
				Source document `json:"_source"`
			}
		}
	}
	o.do(http.MethodPost, "/"+o.alias+"/_refresh", "")
	ask(o.t, http.MethodPost, o.URL+"/"+o.alias+"/_search", "", `{"size":100,"sort":[{"popularity":{"order":"desc","unmapped_type":"long"}}]}`, &answer)
	for _, hit := range answer.Hits.Hits {
		documents = append(documents, hit.Source)
	}
	return documents
}

func TestOpenSearch(t *testing.T) {
	server, err := searchindex.OpenSearch(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Kill)
	feedTo := func(t *testing.T, index string) (*shop, openSearch) {
		s := newShop(t)
		s.add(feeds.Feed{To: feeds.OpenSearch, URL: server.URL, Index: index, Field: "popularity", Exact: true})
		return s, openSearch{server, t, index}
	}

	t.Run("refuses one document", func(t *testing.T) {
		s, o := feedTo(t, "strict")
		// B was let in under a mapping that has since become stricter, so it cannot be written again.
		o.do(http.MethodPut, "/strict", `{"mappings":{"properties":{"size":{"type":"integer","ignore_malformed":true}}}}`)
		o.put("A", "C")
		o.do(http.MethodPut, "/strict/_doc/B", `{"id":"B","name":"Product","size":"large"}`)
		o.do(http.MethodPut, "/strict/_mapping", `{"properties":{"size":{"type":"integer","ignore_malformed":false}}}`)
		s.sell(2, "A", "B", "B", "C", "C", "C")
		for range 2 {
			_, err := s.try(false)
			s.expectError("the sync", err, `the destination refused values: 1, such as that of "B": mapper_parsing_exception`)
		}
		s.Expect("the index", listing(o), "C A | B")
		o.put("B")
		s.Expect("the sync of the mended document", s.sync().String(), "Values sent: 1")
		s.Expect("the index", listing(o), "C B A |")
	})

	t.Run("lacks the index", func(t *testing.T) {
		s, _ := feedTo(t, "missing")
		s.sell(2, "A")
		_, err := s.try(false)
		s.expectError("the sync", err, "no such index")
		s.Expect("the index", fmt.Sprint(testenv.Send(t, http.MethodGet, server.URL+"/missing", "", "").Status), "404")
	})

	// This one comes last, since it restarts the server for its own lifetime.
	t.Run("sorts as the list", func(t *testing.T) {
		o := openSearch{server, t, "products"}
		o.do(http.MethodPut, "/first", `{"aliases":{"products":{}}}`)
		testIndexSortsAsTheList(t, feeds.OpenSearch, server, o)
	})
}
