package rooms

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

func wantJSON(t *testing.T, got []byte, want string) {
	t.Helper()
	var gotValue, wantValue any
	must(t, json.Unmarshal(got, &gotValue))
	must(t, json.Unmarshal([]byte(want), &wantValue))
	if diff := cmp.Diff(wantValue, gotValue); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestABuyersWayThrough(t *testing.T) {
	r := newReplica(t, `{"capacity":1,"redirectUrl":"https://shop.example/buy?a=b%20c#top"}`)
	joined := r.succeed(route.Ingest, http.MethodPost, drop+"/tickets", `{"userId":9007199254740993123}`)
	wantJSON(t, r.succeed(route.Ingest, http.MethodPost, drop+"/tickets", `{"userId":"9007199254740993123"}`), string(joined))
	var holder waitroom.Ticket
	must(t, json.Unmarshal(joined, &holder))
	if want := "https://shop.example/buy?a=b%20c&pass=" + holder.Pass + "#top"; holder.RedirectURL != want {
		t.Errorf("redirects to %s, want %s", holder.RedirectURL, want)
	}
	next := r.join()
	wantJSON(t, r.succeed(noKey, http.MethodGet, drop+"/tickets/"+next.ID, ""),
		fmt.Sprintf(`{"ticket":%q,"state":"WAITING","position":1,"progressPercent":0,"waitSeconds":null}`, next.ID))

	for _, step := range []struct {
		pass    string
		consume bool
		want    string
	}{
		{holder.ID, false, `{"valid":false,"userId":null}`},
		{"", false, `{"valid":false,"userId":null}`},
		{holder.Pass, false, `{"valid":true,"userId":"9007199254740993123"}`},
		{holder.Pass, true, `{"valid":true,"userId":"9007199254740993123"}`},
		{holder.Pass, true, `{"valid":false,"userId":null}`},
	} {
		wantJSON(t, r.succeed(route.Read, http.MethodPost, drop+"/verify", fmt.Sprintf(`{"pass":%q,"consume":%t}`, step.pass, step.consume)), step.want)
	}
	wantJSON(t, r.succeed(noKey, http.MethodDelete, drop+"/tickets/"+next.ID, ""),
		fmt.Sprintf(`{"ticket":%q,"state":"ENDED","reason":"FINISHED","position":null,"progressPercent":100,"waitSeconds":null}`, next.ID))
}

func TestRunningARoom(t *testing.T) {
	r := newReplica(t, `{"capacity":1,"admitPerSecond":500,"passSeconds":900,"redirectUrl":"https://shop.example"}`)
	r.leave(r.join())
	r.join()
	r.join()
	const room = `{"room":"drop","capacity":2,"passSeconds":900,"graceSeconds":60,"maxWaiting":250000,"paused":true,"closed":false,
		"requireUser":false,"waiting":1,"inside":1,"joined":3,"admitted":2,"ended":{"FINISHED":1},"admittedPerSecond":null}`
	wantJSON(t, r.patch(`{"capacity":2,"paused":true,"admitPerSecond":null,"redirectUrl":null}`), room)
	wantJSON(t, r.succeed(route.Read, http.MethodGet, drop, ""), room)
	wantJSON(t, r.succeed(route.Read, http.MethodGet, "/api/v1/rooms", ""), `{"rooms":[`+room+`]}`)
	testenv.Eventually(t, "the metrics show the line", func() bool {
		return testutil.CollectAndCompare(r.api, strings.NewReader(`# HELP shelfrank_room_waiting Tickets in the line.
# TYPE shelfrank_room_waiting gauge
shelfrank_room_waiting{room="drop"} 1
`), "shelfrank_room_waiting") == nil
	})

	r.succeed(route.Admin, http.MethodDelete, drop, "")
	wantJSON(t, r.succeed(route.Read, http.MethodGet, "/api/v1/rooms", ""), `{"rooms":[]}`)
	testenv.Eventually(t, "the room leaves the metrics", func() bool { return testutil.CollectAndCount(r.api, "shelfrank_room_waiting") == 0 })
}

func TestRefusalsNameTheirCause(t *testing.T) {
	r := newReplica(t, `{"capacity":1,"requireUser":true}`)
	const unknown = drop + "/tickets/AAAAAAAAAAAAAAAAAAAAAAAAAA"
	for _, c := range []struct {
		key                route.Scope
		method, path, body string
		status             int
		names              string
	}{
		{route.Admin, "PUT", drop, ``, 400, "capacity"},
		{route.Admin, "PUT", drop, `{"capacity":1.5}`, 400, "capacity must be a whole number"},
		{route.Admin, "PUT", drop, `{"capacity":1,"admitPerSecond":0}`, 400, "admitPerSecond"},
		{route.Admin, "PUT", drop, `{"capacity":1,"graceSeconds":-1}`, 400, "graceSeconds"},
		{route.Admin, "PUT", drop, `{"capacity":1,"opensAt":"noon"}`, 400, "opensAt"},
		{route.Admin, "PUT", drop, `{"capacity":1,"opensAt":12}`, 400, "opensAt"},
		{route.Admin, "PUT", drop, `{"capacity":1,"redirectUrl":"javascript:alert(1)"}`, 400, "redirectUrl"},
		{route.Admin, "PUT", drop, `{"capacity":1,"redirectUrl":"https://a.example/#\u0000"}`, 400, "redirectUrl"},
		{route.Admin, "PUT", drop, `{"capacity":1,"pasued":true}`, 400, "pasued"},
		{route.Admin, "PUT", drop, `{"capacity":1} x`, 400, "JSON"},
		{route.Admin, "PUT", drop, strings.Repeat(" ", maxBodyBytes+1), 400, "at most"},
		{route.Admin, "PUT", drop + "%7D", `{"capacity":1}`, 400, "room"},
		{route.Admin, "PATCH", drop, `{"capacity":null}`, 400, "capacity"},
		{route.Admin, "PATCH", drop + "2", `{}`, 404, "room"},
		{route.Admin, "DELETE", drop + "%00", ``, 404, "room"},
		{route.Read, "PUT", drop, `{"capacity":1}`, 403, "admin"},
		{noKey, "GET", drop, ``, 401, "read"},
		{noKey, "POST", drop + "/verify", `{"pass":"x"}`, 401, "read"},
		{route.Read, "POST", drop + "/verify", `{}`, 400, "pass"},
		{noKey, "POST", drop + "/tickets", ``, 403, "userId"},
		{noKey, "POST", drop + "/tickets", `{"userId":"7"}`, 401, "ingest"},
		{route.Read, "POST", drop + "/tickets", `{"userId":"7"}`, 403, "ingest"},
		{route.Ingest, "POST", drop + "/tickets", `{"userId":""}`, 400, "userId"},
		{route.Ingest, "POST", drop + "/tickets", `{"userId":1.5}`, 400, "userId"},
		{route.Ingest, "POST", drop + "/tickets", `{"userId":"` + strings.Repeat("x", 129) + `"}`, 400, "userId"},
		{noKey, "POST", drop + "2/tickets", ``, 404, "room"},
		{noKey, "GET", unknown, ``, 404, "ticket"},
		{noKey, "GET", unknown + "/events", ``, 404, "ticket"},
		{noKey, "DELETE", unknown, ``, 404, "ticket"},
	} {
		if got := r.request(c.key, c.method, c.path, c.body); got.status != c.status || !strings.Contains(got.Meta.Message, c.names) {
			t.Errorf("%s %s %.60s: got %d %q, want %d naming %q", c.method, c.path, c.body, got.status, got.Meta.Message, c.status, c.names)
		}
	}
}

func TestAJoinCanBeRepeatedUnderAnIdempotencyKey(t *testing.T) {
	first := newReplica(t, `{"capacity":1,"paused":true}`)
	join := func(r *replica, key string) testenv.Exchange {
		return testenv.Send(t, http.MethodPost, r.URL+drop+"/tickets", "", "", "Idempotency-Key", key)
	}
	key := rand.Text()
	ticket, repeat, other := join(first, key), join(first.another(), key), join(first, rand.Text())
	if repeat.Body != ticket.Body || !strings.Contains(other.Body, `"position":2`) {
		t.Errorf("got %s, then %s, and under another key %s", ticket.Body, repeat.Body, other.Body)
	}
	for _, bad := range []string{"", "1", strings.Repeat("x", 256)} {
		if got := join(first, bad); got.Status != http.StatusBadRequest || !strings.Contains(got.Body, "Idempotency-Key") {
			t.Errorf("the key %q: %d %s", bad, got.Status, got.Body)
		}
	}
}

func TestTheStatusShowsNeitherCountsNorTheCheckout(t *testing.T) {
	r := newReplica(t, `{"capacity":1,"closed":true,"redirectUrl":"https://shop.example/checkout?sale=1"}`)
	wantJSON(t, r.succeed(noKey, http.MethodGet, drop+"/status", ""), `{"closed":true,"requireUser":false,"shopUrl":"https://shop.example/"}`)
}

func TestJoiningWithoutAKeyIsLimitedOverReplicas(t *testing.T) {
	first := newReplica(t, `{"capacity":1}`, "--room-join-limit=2/1h")
	second := first.another("--room-join-limit=2/1h")
	first.join()
	second.join()
	if got := first.request(noKey, http.MethodPost, drop+"/tickets", ""); got.status != http.StatusTooManyRequests || got.header.Get("Retry-After") == "" ||
		got.header.Get("RateLimit-Limit") != "2" || got.header.Get("RateLimit-Remaining") != "0" {
		t.Errorf("the third join: %d %v", got.status, got.header)
	}
	first.succeed(route.Ingest, http.MethodPost, drop+"/tickets", "")
}
