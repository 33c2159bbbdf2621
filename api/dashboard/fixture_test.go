package dashboard_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

const (
	adminKey   = "an-admin-key-for-tests"
	temporalUI = "http://temporal.test/namespaces/default"
	markup     = `<script>window.ran=1</script><img src=x onerror="window.ran=1">`
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A shop runs the real binary. Its clocks show about noon, so no test meets midnight.
type shop struct {
	*testenv.Deployment
	t        *testing.T
	now      time.Time
	url      string
	database string
	consumer *testenv.Process
}

// newEmptyShop runs a consumer and an API replica. Settings are as in testenv.Deploy.
func newEmptyShop(t *testing.T, settings ...string) *shop {
	zone, err := time.LoadLocation(fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12))
	must(t, err)
	s := &shop{t: t, now: time.Now().In(zone), database: testenv.Postgres(t)}
	s.Deployment = testenv.Deploy(t, append([]string{
		"SHELFRANK_DATABASE_URL=" + s.database, "SHELFRANK_TIMEZONE=" + zone.String(), "SHELFRANK_CURRENCY=EUR",
		"SHELFRANK_ADMIN_KEY=" + adminKey, "SHELFRANK_TEMPORAL_UI_URL=" + temporalUI,
	}, settings...)...)
	s.Run("migrate")
	s.consumer, s.url = s.Start("consumer"), s.ReadyAPI().URL
	return s
}

// newShop has, by score today: shoe, 2, 3 and 4. Yesterday 3 led the shoe.
func newShop(t *testing.T, settings ...string) *shop {
	t.Parallel()
	s := newEmptyShop(t, settings...)
	pictures := httptest.NewServer(http.FileServer(http.Dir("page")))
	t.Cleanup(pictures.Close)
	s.post(
		product("a/shoe", "Trail shoe", event{"brandName": "Acme", "categories": []string{"Shoes > Trail"}, "price": 80, "imageUrl": pictures.URL + "/icon.svg"}),
		product("2", markup, event{"brandName": "<b>Bold</b>", "categories": []string{"Hats & <caps"}, "imageUrl": "javascript:window.ran=1"}),
		product("3", "=1+1", event{"categories": []string{"Shoes"}}),
		product("small", "Trail shoe, small", event{"parentId": "a/shoe"}),
		product("secret", "Unreleased", event{"brandName": "Secret", "categories": []string{"Next year"}, "hidden": true}),
		product("secret-small", "Unreleased, small", event{"parentId": "secret", "brandName": "Secret", "categories": []string{"Next year"}}),
	)
	s.view("3", 4, -1)
	s.view("a/shoe", 2, -1)
	s.view("secret", 50, 0)
	s.view("a/shoe", 30, 0)
	s.view("2", 20, 0)
	s.view("3", 10, 0)
	s.post(event{"eventType": "ORDER_CREATED", "orderId": 1, "productId": "4", "quantity": 3, "finalAmount": 99})
	testenv.Eventually(t, "the events are booked", func() bool { return s.get("/api/v1/rankings", "").Get("data.totalElements").Int() == 4 })
	return s
}

func (s *shop) get(path, key string) gjson.Result {
	s.t.Helper()
	return gjson.Parse(testenv.Send(s.t, http.MethodGet, s.url+path, key, "").Body)
}

// in returns the shop for a subtest.
func (s *shop) in(t *testing.T) *shop {
	copied := *s
	copied.t = t
	return &copied
}

// change makes a request with the admin key, which must succeed.
func (s *shop) change(method, path, body string) {
	s.t.Helper()
	if answer := testenv.Send(s.t, method, s.url+"/api/v1"+path, adminKey, body); answer.Status != http.StatusOK {
		s.t.Fatalf("%s %s: %s", method, path, answer.Body)
	}
}

// connect returns a connection that is closed when the test ends.
func connect(t *testing.T, database string) *pgx.Conn {
	t.Helper()
	db, err := pgx.Connect(t.Context(), database)
	must(t, err)
	t.Cleanup(func() { _ = db.Close(context.Background()) })
	return db
}

type event map[string]any

func product(id, name string, more event) event {
	more["eventType"], more["productId"], more["productName"] = "PRODUCT_UPDATED", id, name
	return more
}

// order returns an order of one product, some days from now.
func (s *shop) order(id string, days int, more event) event {
	more["eventType"], more["orderId"], more["productId"], more["occurredAt"] = "ORDER_CREATED", rand.Text(), id, s.now.AddDate(0, 0, days)
	return more
}

func (s *shop) post(events ...event) {
	s.t.Helper()
	body, err := json.Marshal(events)
	must(s.t, err)
	if answer := gjson.Parse(testenv.Send(s.t, http.MethodPost, s.url+"/api/v1/events", adminKey, string(body)).Body); int(answer.Get("data.accepted").Int()) != len(events) {
		s.t.Fatalf("post events: %s", answer.Raw)
	}
}

func (s *shop) view(id string, times, days int) {
	s.t.Helper()
	events := make([]event, times)
	for i := range events {
		events[i] = event{"eventType": "PRODUCT_VIEWED", "productId": id, "occurredAt": s.now.AddDate(0, 0, days)}
	}
	s.post(events...)
}

func (s *shop) day(offset int) string { return s.now.AddDate(0, 0, offset).Format(time.DateOnly) }

// dayName is a day as the page writes it.
func (s *shop) dayName(offset int) string {
	return s.now.AddDate(0, 0, offset).Format("Monday, January 2, 2006")
}
