package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// startShelfrank runs a real API with a room for one buyer at a time.
func startShelfrank(t *testing.T) waitingRoom {
	t.Helper()
	const key = "a-key-for-this-test-only"
	deployment := testenv.Deploy(t, "SHELFRANK_ADMIN_KEY="+key, "SHELFRANK_TEMPORAL_ADDRESS="+testenv.TemporalAddress(t))
	deployment.Run("migrate")
	deployment.Run("rooms", "set", "drop", "--capacity", "1", "--require-user", "--grace-seconds", "600")
	t.Setenv("SHELFRANK_HTTP_ADDR", strings.TrimPrefix(deployment.ReadyAPI().URL, "http://"))
	return waitingRoom{address: apiAddress(), name: "drop", ingestKey: key, readKey: key, adminKey: key}
}

func TestASaleOfTwoUnits(t *testing.T) {
	room := startShelfrank(t)
	shop := newShop(room, 2)
	// visit follows redirects within the shop, and returns the page or else the address outside it.
	visit := func(user, method, path string) string {
		for {
			request, answer := httptest.NewRequestWithContext(t.Context(), method, path, nil), httptest.NewRecorder()
			request.AddCookie(&http.Cookie{Name: "user", Value: user})
			shop.ServeHTTP(answer, request)
			if method, path = http.MethodGet, answer.Header().Get("Location"); !strings.HasPrefix(path, "/") {
				return path + answer.Body.String()
			}
		}
	}
	sees := func(user, method, path, want string) {
		t.Helper()
		if got := visit(user, method, path); !strings.Contains(got, want) {
			t.Errorf("%s, %s %s: got %s, want %q", user, method, path, got, want)
		}
	}
	join := func(user string) (ticket string) {
		_, ticket, _ = strings.Cut(strings.SplitN(visit(user, "GET", "/drop"), "<", 2)[0], "#ticket=")
		return ticket
	}
	poll := func(ticket, field string) string {
		return gjson.Get(testenv.Send(t, "GET", room.address+"/api/v1/rooms/drop/tickets/"+ticket, "", "").Body, "data."+field).Str
	}
	checkout := func(ticket string) string { return "/checkout?pass=" + poll(ticket, "pass") }

	sees("", "GET", "/", "Please sign in")
	sees("ada", "GET", "/", "Join the line")
	ada, bob, cy := join("ada"), join("bob"), join("cy")
	adasCheckout := checkout(ada)
	sees("bob", "POST", checkout(bob), "not your turn")
	sees("bob", "POST", adasCheckout, "not your turn")
	sees("ada", "GET", adasCheckout, "Buy one")

	t.Log("every click on Buy, and every later visit, shows the receipt")
	var clicks sync.WaitGroup
	for range 10 {
		clicks.Go(func() { sees("ada", "POST", adasCheckout, "It is yours") })
	}
	clicks.Wait()
	sees("ada", "POST", adasCheckout, "It is yours")
	sees("ada", "GET", adasCheckout, "It is yours")
	sees("ada", "GET", "/drop", "It is yours")

	t.Log("once the last unit is sold, nobody waits in vain")
	sees("bob", "POST", checkout(bob), "It is yours")
	sees("dan", "GET", "/drop", "Sold out")
	if reason := poll(cy, "reason"); reason != "CLOSED" {
		t.Errorf("a ticket that was still waiting ended as %q", reason)
	}

	t.Log("with new stock and the room still closed, the waiting page explains")
	shop = newShop(room, 1)
	sees("dan", "GET", "/drop", room.address+"/rooms/drop<")
}

func TestTheAPIAddressFollowsItsSetting(t *testing.T) {
	for setting, want := range map[string]string{
		"": "127.0.0.1:8080", ":9000": "127.0.0.1:9000", "0.0.0.0:9000": "127.0.0.1:9000", "[::1]:9000": "[::1]:9000",
	} {
		t.Setenv("SHELFRANK_HTTP_ADDR", setting)
		if got := apiAddress(); got != "http://"+want {
			t.Errorf("%q gives %s, want %s", setting, got, want)
		}
	}
}
