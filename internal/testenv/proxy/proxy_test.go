package proxy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestFaultsApplyToMatchingRequestsUntilMended(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) }))
	defer server.Close()
	faulty := NewFaulty(t, Nginx(t, server.URL, "/under"))
	get := func(path string) string { return testenv.Send(t, http.MethodGet, faulty.URL+path, "", "").Body }

	faulty.Fail(NotFound, "/a$")
	if a, b := get("/a"), get("/b"); a != "404 page not found\n" || b != "/b" {
		t.Errorf("got %q and %q", a, b)
	}
	faulty.Fail(Freeze, "")
	answer := make(chan string)
	go func() { answer <- get("/c") }()
	testenv.Eventually(t, "the request arrives", func() bool { return faulty.Count("^GET /c$") == 1 })
	faulty.Mend()
	if got := <-answer; got != "/c" {
		t.Errorf("the frozen request got %q", got)
	}
}
