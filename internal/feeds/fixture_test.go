package feeds_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

const (
	searchKey  = "a-key-for-the-tests-only"
	hookSecret = "whsec_c2VjcmV0IGZvciB0aGUgdGVzdHMgb25seQ=="
)

func TestMain(m *testing.M) {
	for name, secret := range map[string]string{"SEARCH_KEY": searchKey, "HOOK_SECRET": hookSecret} {
		if err := os.Setenv(name, secret); err != nil {
			panic(err)
		}
	}
	m.Run()
}

type shop struct {
	*ts.Shop
	t      *testing.T
	syncer feeds.Syncer
	orders int
}

func newShop(t *testing.T) *shop {
	s := ts.New(t, ts.Midday())
	return &shop{Shop: s, t: t, syncer: feeds.Syncer{Mirror: mirror.New(s.Ledger, mirror.Overall)}}
}

// ordersOf returns so many new orders of each product.
func (s *shop) ordersOf(count int, products ...string) (events []oracle.Event) {
	for _, product := range products {
		for range count {
			s.orders++
			events = append(events, ts.Order(fmt.Sprint(s.orders), product, 1, "10", s.Now))
		}
	}
	return events
}

func (s *shop) sell(count int, products ...string) (orders []oracle.Event) {
	s.t.Helper()
	orders = s.ordersOf(count, products...)
	s.Book(orders...)
	return orders
}

func (s *shop) cancel(orders []oracle.Event) {
	s.t.Helper()
	var cancels []oracle.Event
	for _, order := range orders {
		cancels = append(cancels, ts.Cancel(order.Order, s.Now))
	}
	s.Book(cancels...)
}

func (s *shop) add(f feeds.Feed) {
	s.t.Helper()
	f.Name, f.List, f.EverySeconds = cmp.Or(f.Name, "feed"), cmp.Or(f.List, "best-sellers"), cmp.Or(f.EverySeconds, 24*60*60)
	f, err := f.Checked(s.State().Lists)
	s.Must(err)
	s.Must(feeds.Store{Pool: s.Pool}.Add(s.t.Context(), f))
}

// try syncs the feed as a run of its own.
func (s *shop) try(full bool) (feeds.Result, error) {
	return s.syncer.Sync(s.t.Context(), "feed", rand.Text(), full)
}

func (s *shop) sync() feeds.Result {
	s.t.Helper()
	result, err := s.try(false)
	s.Must(err)
	return result
}

func (s *shop) expectError(what string, err error, want string) {
	s.t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		s.t.Errorf("%s: got the error %v, want one with %q", what, err, want)
	}
}

// deleteSchedulesAtEnd deletes those of the named feeds, and of the shop, when the test ends.
func (s *shop) deleteSchedulesAtEnd(names ...string) {
	temporal := s.Temporal()
	s.t.Cleanup(func() {
		for _, name := range names {
			_ = temporal.ScheduleClient().GetHandle(context.Background(), s.Names().Name("feed-"+name)).Delete(context.Background())
		}
	})
}

func numbered(count int) (ids []string) {
	for i := range count {
		ids = append(ids, fmt.Sprint("p", i))
	}
	return ids
}

// ask makes a request of a search server that must succeed, and decodes its answer unless that is nil.
func ask(t *testing.T, method, url, key, body string, answer any) {
	t.Helper()
	got := testenv.Send(t, method, url, key, body, "Content-Type", "application/json")
	if got.Status/100 != 2 {
		t.Errorf("%s %s: %d %s", method, url, got.Status, got.Body)
	} else if answer != nil {
		if err := json.Unmarshal([]byte(got.Body), answer); err != nil {
			t.Error(err)
		}
	}
}

// proxy stands between a feed and a real server, so that a test can step in at a chosen request.
type proxy struct {
	URL  string
	next atomic.Pointer[interception]
}

type interception struct {
	matches func(*http.Request) bool
	handle  func(w http.ResponseWriter, r *http.Request, server http.Handler)
}

func newProxy(t *testing.T, to string) *proxy {
	address, err := url.Parse(to)
	if err != nil {
		t.Fatal(err)
	}
	p, server := new(proxy), httputil.NewSingleHostReverseProxy(address)
	server.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if next := p.next.Load(); next != nil && next.matches(r) && p.next.CompareAndSwap(next, nil) {
			next.handle(w, r, server)
		} else {
			server.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(front.Close)
	p.URL = front.URL
	return p
}

// atNextWrite handles the next request that changes the index.
func (p *proxy) atNextWrite(handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) {
	p.next.Store(&interception{func(r *http.Request) bool { return r.Method != http.MethodGet }, handle})
}
