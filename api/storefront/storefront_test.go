package storefront_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestTheScriptIsCachedCompressedAndNeverRefused(t *testing.T) {
	t.Parallel()
	d := testenv.Deploy(t)
	d.Run("migrate")
	api := d.ReadyAPI("--rate-limit", "1/1h", "--require-key")
	first := api.Get("/shelfrank.js", "", "Accept-Encoding", "gzip")
	if h := first.Header; first.Status != http.StatusOK || h.Get("Content-Encoding") != "gzip" ||
		!strings.HasPrefix(h.Get("Content-Type"), "text/javascript") || !strings.Contains(h.Get("Cache-Control"), "public, max-age=3600") {
		t.Errorf("got %d with %v", first.Status, h)
	}
	for range 3 {
		if got := api.Get("/shelfrank.js", "", "If-None-Match", first.Header.Get("ETag")).Status; got != http.StatusNotModified {
			t.Errorf("got %d for an unchanged script, want 304", got)
		}
	}
}

func TestWhichSitesMayRead(t *testing.T) {
	t.Parallel()
	d := testenv.Deploy(t, "SHELFRANK_ADMIN_KEY="+adminKey)
	d.Run("migrate")
	usual, listed := d.ReadyAPI(), d.ReadyAPI("--cors-origins", "https://shop.example")
	for _, c := range []struct {
		api                     *testenv.Process
		path, key, origin, want string
	}{
		{usual, "/lists/popular", "", "https://other.example", "*"},
		{usual, "/lists/popular", "", "", "*"},
		{usual, "/ranks?productId=1", "", "https://other.example", "*"},
		{usual, "/lists/popular", adminKey, "https://other.example", ""},
		{usual, "/rankings", "", "https://other.example", ""},
		{usual, "/status", "", "https://other.example", ""},
		{listed, "/lists/popular", "", "https://shop.example", "https://shop.example"},
		{listed, "/lists/popular", "", "https://other.example", ""},
	} {
		x := c.api.Get("/api/v1"+c.path, c.key, "Origin", c.origin)
		if got := x.Header.Get("Access-Control-Allow-Origin"); x.Status != http.StatusOK || got != c.want {
			t.Errorf("%s from %q with the key %q: got %d and the origin %q, want %q", c.path, c.origin, c.key, x.Status, got, c.want)
		}
	}
}
