package feeds_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/searchindex"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

type meilisearch struct {
	*searchindex.Server
	t *testing.T
}

func startMeilisearch(t *testing.T) meilisearch {
	server, err := searchindex.Meilisearch(t.Context(), t.TempDir(), searchKey)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Kill)
	m := meilisearch{server, t}
	m.create("products")
	return m
}

// write waits until its task has been applied.
func (m meilisearch) write(method, path, body string) {
	var task struct {
		TaskUID int
		Status  string
	}
	ask(m.t, method, m.URL+path, searchKey, body, &task)
	testenv.Eventually(m.t, method+" "+path, func() bool {
		ask(m.t, http.MethodGet, fmt.Sprint(m.URL, "/tasks/", task.TaskUID), searchKey, "", &task)
		return task.Status == "succeeded"
	})
}

func (m meilisearch) create(index string) {
	m.write(http.MethodPatch, "/indexes/"+index+"/settings", `{"sortableAttributes":["popularity"]}`)
}

func documentsOf(ids []string) string {
	return "[" + ts.Join(ids, func(id string) string { return fmt.Sprintf(`{"id":%q,"name":"Product"}`, id) }) + "]"
}

func (m meilisearch) put(ids ...string) {
	m.write(http.MethodPost, "/indexes/products/documents", documentsOf(ids))
}

func (m meilisearch) swapIn(ids ...string) {
	m.create("next")
	m.write(http.MethodPost, "/indexes/next/documents", documentsOf(ids))
	m.write(http.MethodPost, "/swap-indexes", `[{"indexes":["products","next"]}]`)
}

func (m meilisearch) sorted() []document {
	var answer struct{ Hits []document }
	ask(m.t, http.MethodPost, m.URL+"/indexes/products/search", searchKey, `{"sort":["popularity:desc"],"limit":1000}`, &answer)
	return answer.Hits
}

func (m meilisearch) document(id string) testenv.Exchange {
	return testenv.Send(m.t, http.MethodGet, m.URL+"/indexes/products/documents/"+id, searchKey, "")
}

// feedMeilisearch returns a shop whose feed goes through a proxy to an index with some documents.
func feedMeilisearch(t *testing.T, ids ...string) (*shop, meilisearch, *proxy) {
	t.Parallel()
	s, m := newShop(t), startMeilisearch(t)
	front := newProxy(t, m.URL)
	m.put(ids...)
	s.add(feeds.Feed{To: feeds.Meilisearch, URL: front.URL, Index: "products", Field: "popularity", SecretEnv: "SEARCH_KEY"})
	return s, m, front
}

func TestMeilisearchSortsAsTheList(t *testing.T) {
	t.Parallel()
	m := startMeilisearch(t)
	testIndexSortsAsTheList(t, feeds.Meilisearch, m.Server, m, "--secret-env", "SEARCH_KEY")
}

func TestADocumentThatIsDeletedJustBeforeItsUpdateStaysDeleted(t *testing.T) {
	for name, answered := range map[string]bool{"in the same sync": true, "after a sync that got no answer": false} {
		t.Run(name, func(t *testing.T) {
			s, m, front := feedMeilisearch(t, "A", "B")
			m.write(http.MethodPost, "/indexes/products/documents", `[{"id":"bare"}]`)
			s.sell(2, "A", "B", "bare")
			s.sell(2, "B")
			front.atNextWrite(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				m.write(http.MethodDelete, "/indexes/products/documents/A", "")
				if !answered {
					w.WriteHeader(http.StatusGatewayTimeout)
					w = httptest.NewRecorder()
				}
				server.ServeHTTP(w, r)
			})
			if !answered {
				_, err := s.try(false)
				s.expectError("the first sync", err, "504")
			}
			s.sync()
			s.Expect("the index", listing(m), "B bare without a name |")
		})
	}
}

func TestADocumentThatTheShopAddsAgainIsNotDeleted(t *testing.T) {
	s, m, front := feedMeilisearch(t, "A")
	s.sell(2, "A")
	front.atNextWrite(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		m.write(http.MethodDelete, "/indexes/products/documents", "")
		// The shop adds A again when the feed has just seen it bare.
		front.next.Store(&interception{
			func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/documents/A") },
			func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				seen := httptest.NewRecorder()
				server.ServeHTTP(seen, r)
				m.put("A")
				w.Header().Set("Content-Encoding", seen.Header().Get("Content-Encoding"))
				_, _ = io.Copy(w, seen.Body)
			},
		})
		server.ServeHTTP(w, r)
	})
	s.sync()
	s.Expect("the index", listing(m), "| A")
}

func TestManyDocumentsKeepTheirKeysAndNoneIsCreated(t *testing.T) {
	ids := numbered(2600)
	s, m, _ := feedMeilisearch(t, ids[:2500]...)
	m.write(http.MethodPost, "/indexes/products/documents", `[{"id":7,"name":"Seven"},{"id":"unsold","name":"Stale","popularity":5}]`)
	s.sell(2, append(ids, "7")...)
	s.Book(ts.View("unsold", s.Now))
	s.Expect("the first sync", s.sync().String(), "Values sent: 2502; products that are not in the index: 100")
	s.Expect("a value from before the feed", m.document("unsold").Body, `{"id":"unsold","name":"Stale","popularity":0}`)
	if got := m.document("7").Body; !strings.HasPrefix(got, `{"id":7,"name":"Seven","popularity":`) || m.document("p2599").Status != http.StatusNotFound {
		t.Errorf("a numeric key has changed, or a document was created: %s", got)
	}
	s.sell(1, ids[:10]...)
	s.Expect("the next sync", s.sync().String(), "Values sent: 10")
}

func TestAnOlderValueNeverOverwritesANewerOneForGood(t *testing.T) {
	// late holds back the next write until the returned function delivers it.
	late := func(front *proxy, answer func(http.ResponseWriter, <-chan struct{})) (held <-chan struct{}, deliver func()) {
		arrived, delivered, write := make(chan struct{}), make(chan struct{}), func() {}
		front.atNextWrite(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			body, _ := io.ReadAll(r.Body)
			again := httptest.NewRequestWithContext(t.Context(), r.Method, r.URL.String(), bytes.NewReader(body))
			again.Header = r.Header.Clone()
			write = func() { server.ServeHTTP(httptest.NewRecorder(), again) }
			close(arrived)
			answer(w, delivered)
		})
		return arrived, func() { write(); close(delivered) }
	}
	check := func(s *shop, m meilisearch, deliver func()) {
		s.Expect("the index after the retry", listing(m), "A B |")
		deliver()
		s.Await("the index after the late write", func() string { return listing(m) }, "B A |")
	}

	t.Run("from a request that timed out", func(t *testing.T) {
		s, m, front := feedMeilisearch(t, "A", "B")
		s.sell(2, "A", "B", "B")
		held, deliver := late(front, func(w http.ResponseWriter, _ <-chan struct{}) { w.WriteHeader(http.StatusGatewayTimeout) })
		_, err := s.try(false)
		s.expectError("the first sync", err, "504")
		<-held
		s.sell(6, "A")
		s.sync()
		check(s, m, deliver)
		s.sync()
		s.Expect("the index", listing(m), "A B |")
		s.Expect("a further sync", s.sync().String(), "Values sent: 0")
	})

	t.Run("from an attempt that runs beside its retry", func(t *testing.T) {
		s, m, front := feedMeilisearch(t, "A", "B")
		s.sell(2, "A", "B", "B")
		held, deliver := late(front, func(w http.ResponseWriter, delivered <-chan struct{}) {
			<-delivered
			_, _ = io.WriteString(w, `{"taskUid":0}`)
		})
		attempt := func() error { _, err := s.syncer.Sync(t.Context(), "feed", "one run", false); return err }
		overtaken := make(chan error)
		go func() { overtaken <- attempt() }()
		<-held
		s.sell(6, "A")
		s.Must(attempt())
		s.sync() // so that no value is in doubt any more
		check(s, m, deliver)
		s.expectError("the first attempt", <-overtaken, "another sync has taken over")
		s.sync()
		s.Expect("the index", listing(m), "A B |")
	})
}

func TestAMissingIndexIsNotCreated(t *testing.T) {
	s, m, _ := feedMeilisearch(t, "A")
	s.sell(2, "A")
	m.write(http.MethodDelete, "/indexes/products", "")
	_, err := s.try(false)
	s.expectError("the sync", err, "Index `products` not found")
}

func TestAnErrorNeverQuotesTheKey(t *testing.T) {
	s, _, front := feedMeilisearch(t, "A")
	s.sell(2, "A")
	front.atNextWrite(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Error(w, "refused "+r.Header.Get("Authorization"), http.StatusForbidden)
	})
	_, err := s.try(false)
	s.expectError("the sync", err, "403 Forbidden refused Bearer [secret]")
}
