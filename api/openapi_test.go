package api_test

import (
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func init() {
	for _, kind := range []string{"text/html", "text/event-stream", "text/csv"} {
		openapi3filter.RegisterBodyDecoder(kind, openapi3filter.PlainBodyDecoder)
	}
}

// A contract checks a running API against the document that it serves.
type contract struct {
	*testenv.Process
	t        *testing.T
	document *openapi3.T
	router   routers.Router
	// succeeded holds the operations that have given a good answer.
	succeeded map[string]bool
}

func newContract(t *testing.T, p *testenv.Process) *contract {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromData([]byte(p.Get("/openapi.json", "").Body))
	if err != nil {
		t.Fatal(err)
	}
	router, err := legacy.NewRouter(document) // which validates the document
	if err != nil {
		t.Fatal(err)
	}
	for _, schema := range document.Components.Schemas {
		refuseUnlistedFields(schema.Value)
	}
	return &contract{p, t, document, router, map[string]bool{}}
}

// The document leaves room for new fields. Here, one that it does not list is a fault.
func refuseUnlistedFields(schema *openapi3.Schema) {
	if len(schema.Properties) > 0 && schema.AdditionalProperties.Has == nil && schema.AdditionalProperties.Schema == nil {
		schema.WithoutAdditionalProperties()
	}
	for _, property := range schema.Properties {
		refuseUnlistedFields(property.Value)
	}
	if schema.Items != nil {
		refuseUnlistedFields(schema.Items.Value)
	}
}

// call sends "METHOD /path" and checks the answer, and the request too if it succeeds.
func (c *contract) call(request, key, body string, headers ...string) testenv.Exchange {
	c.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	x := testenv.Send(c.t, method, c.URL+path, key, body, append(headers, "Content-Type", "application/json")...)
	route, parameters, err := c.router.FindRoute(x.Request)
	if err != nil {
		c.t.Fatalf("%s: %v", request, err)
	}
	options := &openapi3filter.Options{IncludeResponseStatus: true, SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}
	asked := &openapi3filter.RequestValidationInput{Request: x.Request, PathParams: parameters, Route: route, Options: options}
	answered := &openapi3filter.ResponseValidationInput{RequestValidationInput: asked, Status: x.Status, Header: x.Header, Options: options}
	if err := openapi3filter.ValidateResponse(c.t.Context(), answered.SetBodyBytes([]byte(x.Body))); err != nil {
		c.t.Errorf("%s gave %d %s: %.500v", request, x.Status, x.Body, err)
	}
	if x.Status < 300 {
		// This router does not tell paths apart by a slash at the end.
		pattern := strings.TrimSuffix(route.Path, "/")
		if strings.HasSuffix(x.Request.URL.Path, "/") {
			pattern += "/"
		}
		c.succeeded[method+" "+pattern] = true
		x.Request.Body = io.NopCloser(strings.NewReader(body))
		if err := openapi3filter.ValidateRequest(c.t.Context(), asked); err != nil {
			c.t.Errorf("%s: %.500v", request, err)
		}
	}
	return x
}

func (c *contract) expect(status int, request, key, body string, headers ...string) testenv.Exchange {
	c.t.Helper()
	x := c.call(request, key, body, headers...)
	if x.Status != status {
		c.t.Errorf("%s gave %d %s, want %d", request, x.Status, x.Body, status)
	}
	return x
}

// scopes returns the documented scope of each "METHOD /pattern".
func (c *contract) scopes() map[string]string {
	scopes := map[string]string{}
	for pattern, item := range c.document.Paths.Map() {
		for method, operation := range item.Operations() {
			scopes[method+" "+pattern], _ = operation.Extensions["x-scope"].(string)
		}
	}
	return scopes
}

// mounted returns the routes of the running router, each of which has its metrics from the start.
func (c *contract) mounted() (routes []string) {
	for _, found := range regexp.MustCompile(`duration_seconds_count\{method="([A-Z]+)",route="(/.*)"\}`).FindAllStringSubmatch(c.Metrics(), -1) {
		routes = append(routes, found[1]+" "+found[2])
	}
	return routes
}

func TestEveryRouteIsDocumentedAndKeepsItsScope(t *testing.T) {
	t.Parallel()
	s := testenv.Deploy(t)
	s.Run("migrate")
	keys := map[string]string{"public": ""}
	for _, scope := range []string{"read", "ingest", "admin"} {
		keys[scope] = s.Run("keys", "create", "--scope", scope)
	}
	c, closed := newContract(t, s.ReadyAPI()), s.ReadyAPI("--require-key")
	scopes, mounted := c.scopes(), c.mounted()
	for _, route := range mounted {
		// Outside /api/, only pages for browsers may be left out.
		if _, documented := scopes[route]; !documented && (strings.Contains(route, " /api/") || !strings.HasPrefix(route, "GET ")) {
			t.Errorf("%s is missing from openapi.yaml", route)
		}
	}

	for route, needed := range scopes {
		if !slices.Contains(mounted, route) {
			t.Errorf("%s is documented, but not served", route)
		}
		request := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, "x")
		for held, key := range keys {
			want := 0 // any other status
			switch {
			case needed == "public" || held == needed || held == "admin":
			case held == "public":
				want = http.StatusUnauthorized
			default:
				want = http.StatusForbidden
			}
			x := c.call(request, key, "")
			if refused := x.Status == http.StatusUnauthorized || x.Status == http.StatusForbidden; x.Status != want && (refused || want != 0) {
				t.Errorf("%s needs %q, and gave %d to %s", route, needed, x.Status, held)
			}
			if caching := x.Header.Get("Cache-Control"); key != "" && !strings.Contains(caching, "no-store") && !strings.Contains(caching, "private") {
				t.Errorf("%s with a key has Cache-Control %q", route, caching)
			}
		}
		if method, path, _ := strings.Cut(request, " "); strings.HasPrefix(path, "/api/") {
			if got := testenv.Send(t, method, closed.URL+path, "", "").Status; got != http.StatusUnauthorized {
				t.Errorf("%s gave %d without a key under --require-key", route, got)
			}
		}
	}
}

func TestRealAnswersFitTheDocument(t *testing.T) {
	const admin = "an-admin-key-for-tests"
	t.Parallel()
	s := testenv.Deploy(t, "SHELFRANK_ADMIN_KEY="+admin, "SHELFRANK_CURRENCY=EUR", "SHELFRANK_ROUTE_LIMITS=/api/v1/ranks=1/1h")
	s.Run("migrate")
	c := newContract(t, s.ReadyAPI())
	s.Start("consumer", "--kafka-mappings", "order-events=segment") // which must leave posted events alone
	for _, probe := range []string{"/healthz", "/readyz", "/openapi.json", "/shelfrank.js"} {
		c.expect(200, "GET "+probe, "", "")
	}

	// Sent twice under one Idempotency-Key. The third request shares their partitions, so it is booked last.
	const events = `[
		{"eventType":"PRODUCT_UPDATED","payload":{"productId":1,"productName":"Shoe","brandName":"Acme","categories":["Shoes > Trail"],"price":19.99}},
		{"eventType":"PRODUCT_VIEWED","productId":1}, {"eventType":"PRODUCT_VIEWED","productId":1}, {"eventType":"PRODUCT_VIEWED","productId":"2"},
		{"eventType":"ORDER_CREATED","orderId":1,"items":[{"productId":1,"quantity":3,"finalAmount":"59.97"}]},
		{"eventType":"ORDER_CREATED","orderId":1,"items":[{"productId":1,"quantity":-1,"finalAmount":19.99}]},
		{"eventType":"PRODUCT_LIKED","productId":1}]`
	c.expect(202, "POST /api/v1/events", admin, events, "Idempotency-Key", "a")
	c.expect(202, "POST /api/v1/events", admin, events, "Idempotency-Key", "a")
	c.expect(202, "POST /api/v1/events", admin, `[{"eventType":"PRODUCT_LIKED","productId":1,"userId":7},
		{"eventType":"ORDER_CREATED","orderId":1,"productId":3}]`)
	day := func(offset int) string { return time.Now().AddDate(0, 0, offset).Format(time.DateOnly) }
	span := "/api/v1/rankings?from=" + day(-2) + "&to=" + day(2) // midnight may pass meanwhile
	var board gjson.Result
	testenv.Eventually(t, "the events are on the board", func() bool {
		board = gjson.Get(c.Get(span, admin).Body, "data.content")
		return board.Get("#").Int() == 3 && board.Get("0.breakdown.likes").Int() == 1
	})
	if got := board.Get("0.breakdown.[views,orders,units]").Raw; got != "[2,1,2]" {
		t.Errorf("after a retry, views, orders and units are %s, want [2,1,2]", got)
	}
	testenv.Eventually(t, "the rejected like is a dead letter", func() bool {
		return strings.Contains(s.Run("dead-letters", "list"), "userId is missing")
	})
	testenv.Eventually(t, "another currency is rejected", func() bool {
		return strings.Contains(c.call("POST /api/v1/events", admin, `{"eventType":"ORDER_REFUNDED","eventId":"r","orderId":9,"currency":"USD"}`).Body, "the shop's is EUR")
	})

	for _, path := range []string{
		"/rankings", "/rankings?period=WEEKLY", "/rankings?period=MONTHLY&date=20260415", "/rankings?category=Shoes", "/rankings?brand=Acme&page=9",
		"/rankings?format=csv", "/rankings/hourly", "/rankings/trending", "/products/1", "/products/2", "/ranks?productId=1&productId=unknown",
		"/groups", "/products/1/history", "/products/1/history?period=HOURLY", "/key", "/status",
		"/rankings?segment=market:de&segment=channel:app", "/products/1?segment=market:de", "/groups?segment=market:de",
		"/lists/best-sellers", "/lists/popular?variants=apart&fill=false", "/products/1?list=popular", "/rankings?category=Shoes&brand=Acme",
	} {
		c.expect(200, "GET /api/v1"+path, admin, "")
		c.expect(200, "GET /api/v1"+path, "", "")
	}
	for _, request := range []string{
		"GET /rankings?from=2026-04-01&to=2026-04-15&by=revenue&include=all", "GET /rankings/preview?weights=view=2", "GET /weights",
		"GET /rankings/export", "GET /rankings/export?format=csv", "PUT /blocks/2", "GET /blocks", "DELETE /blocks/2",
		"DELETE /users/8?dryRun=true", "GET /signals", "GET /backtest", "GET /rankings?by=orders",
		"GET /lists", "GET /lists/popular/recipe", "GET /rankings/export?list=popular&details=false", "DELETE /lists/popular",
		"GET /products?q=shoe", "GET /products/2/explanation", "GET /products/1/explanation?list=best-sellers", "GET /feeds",
	} {
		c.expect(200, strings.Replace(request, " ", " /api/v1", 1), admin, "")
	}
	c.expect(200, "PUT /api/v1/lists/gifts", admin, `{"weights":{"order":1,"cart":0.3},"halfLife":7,"private":true}`)
	c.expect(304, "GET /api/v1/weights", admin, "", "If-None-Match", c.Get("/api/v1/weights", admin).Header.Get("ETag"))
	c.expect(400, "GET /api/v1/rankings?size=0", "", "")
	c.expect(404, "GET /api/v1/products/unknown", "", "")
	c.expect(429, "GET /api/v1/ranks?productId=1", "", "")

	const room = " /api/v1/rooms/sale"
	c.expect(200, "PUT"+room, admin, `{"capacity":1,"admitPerSecond":5,"redirectUrl":"https://shop.example/checkout"}`)
	first := room + "/tickets/" + gjson.Get(c.expect(200, "POST"+room+"/tickets", admin, `{"userId":"7"}`).Body, "data.ticket").Str
	var pass string
	testenv.Eventually(t, "the first is admitted", func() bool {
		pass = gjson.Get(c.call("GET"+first, "", "").Body, "data.pass").Str
		return pass != ""
	})
	c.expect(200, "PATCH"+room, admin, `{"paused":true}`)
	c.expect(200, "POST"+room+"/tickets", "", "")
	c.expect(200, "POST"+room+"/verify", admin, `{"pass":"`+pass+`"}`)
	for _, request := range []string{"DELETE" + first, "GET" + first + "/events", "GET /rooms/sale", "GET /rooms/sale/", "GET" + room + "/status", "GET" + room, "GET /api/v1/rooms", "DELETE" + room} {
		c.expect(200, request, admin, "")
	}

	if diff := cmp.Diff(slices.Sorted(maps.Keys(c.scopes())), slices.Sorted(maps.Keys(c.succeeded))); diff != "" {
		t.Errorf("this test must get a good answer from every operation (-documented +tried):\n%s", diff)
	}
}
