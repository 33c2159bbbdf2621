package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// startShelfrank runs a real API with a room for one buyer at a time.
func startShelfrank(t *testing.T) waitingRoom {
	t.Helper()
	spare := httptest.NewServer(nil)
	spare.Close() // which leaves a free port
	const key = "a-key-for-this-test-only"
	environment := append(os.Environ(),
		"SHELFRANK_DATABASE_URL="+testenv.Postgres(t), "SHELFRANK_REDIS_URL="+testenv.RedisURL(t), "SHELFRANK_NAMESPACE="+testenv.Namespace(t),
		"SHELFRANK_HTTP_ADDR="+spare.Listener.Addr().String(), "SHELFRANK_TIMEZONE=UTC", "SHELFRANK_ADMIN_KEY="+key,
		"SHELFRANK_KAFKA_BROKERS="+strings.Join(testenv.Kafka(t), ","), "SHELFRANK_TEMPORAL_ADDRESS="+testenv.TemporalAddress(t))
	shelfrank := func(args ...string) *exec.Cmd {
		command := exec.CommandContext(t.Context(), testenv.Binary(t), args...)
		command.Env, command.Stderr = environment, t.Output()
		return command
	}
	for _, args := range [][]string{{"migrate"}, {"rooms", "set", "drop", "--capacity", "1", "--require-user"}} {
		if err := shelfrank(args...).Run(); err != nil {
			t.Fatalf("shelfrank %v: %v", args, err)
		}
	}
	api := shelfrank("api")
	if err := api.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = api.Wait() })
	room := waitingRoom{address: spare.URL, name: "drop", ingestKey: key, readKey: key}
	testenv.Eventually(t, "the API answers", func() bool {
		_, err := room.admits(t.Context(), "nobody", "none", false)
		return err == nil
	})
	return room
}

func TestOneUnitForEachUser(t *testing.T) {
	room := startShelfrank(t)
	shop := newShop(room, 2)
	visit := func(user, method, path string, want int) http.Header {
		t.Helper()
		request, answer := httptest.NewRequestWithContext(t.Context(), method, path, nil), httptest.NewRecorder()
		request.AddCookie(&http.Cookie{Name: "user", Value: user})
		if shop.ServeHTTP(answer, request); answer.Code != want {
			t.Fatalf("%s, %s %s: got %d %s, want %d", user, method, path, answer.Code, answer.Body, want)
		}
		return answer.Header()
	}
	// checkout does as the waiting page would, and returns where that leads; while the user waits, with no pass.
	checkout := func(user string) string {
		t.Helper()
		_, ticket, _ := strings.Cut(visit(user, "GET", "/drop", http.StatusSeeOther).Get("Location"), "#ticket=")
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, room.address+"/api/v1/rooms/drop/tickets/"+ticket, nil)
		if err != nil {
			t.Fatal(err)
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		var answer struct{ Data struct{ Pass string } }
		if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
			t.Fatal(err)
		}
		return "/checkout?pass=" + answer.Data.Pass
	}

	adas := checkout("ada")
	visit("bob", "POST", checkout("bob"), http.StatusForbidden) // still waiting
	visit("bob", "POST", adas, http.StatusForbidden)            // not his pass
	visit("ada", "GET", adas, http.StatusOK)
	visit("ada", "POST", adas, http.StatusCreated)
	visit("ada", "POST", adas, http.StatusForbidden) // used up
	visit("bob", "POST", checkout("bob"), http.StatusCreated)
	visit("ada", "POST", checkout("ada"), http.StatusConflict)
	visit("cy", "POST", checkout("cy"), http.StatusGone)
}
