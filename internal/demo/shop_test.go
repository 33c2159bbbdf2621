package demo

import (
	"encoding/json"
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

var start = time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)

func encode(t *testing.T, messages []message) []string {
	t.Helper()
	var texts []string
	for _, m := range messages {
		text, err := json.Marshal(m)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	slices.Sort(texts)
	return texts
}

func TestEveryEventIsAccepted(t *testing.T) {
	d := Demo{shop: newShop(), URL: "http://127.0.0.1:1"}
	rules := event.Rules{Calendar: ranking.Calendar{Zone: time.UTC}, Now: start.Add(2 * day)}
	types := map[event.Type]bool{}
	for _, text := range encode(t, append(d.catalog(), d.shop.history(start, start.Add(2*day))...)) {
		parsed, err := rules.Parse(text, start)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		types[parsed.Type] = true
	}
	if len(types) != 7 {
		t.Errorf("got the types %v, want catalog updates, views, likes, carts, orders, cancels and refunds", types)
	}
}

func TestHistoryIsTheSameHoweverItIsCut(t *testing.T) {
	cut, end := start.Add(10*time.Hour+17*time.Minute), start.Add(day)
	whole := encode(t, newShop().history(start, end))
	parts := encode(t, append(newShop().history(start, cut), newShop().history(cut, end)...))
	if len(whole) == 0 || !slices.Equal(whole, parts) {
		t.Errorf("the %d events of a day differ from the %d of its two parts", len(whole), len(parts))
	}
}

func TestEveryProductHasAPicture(t *testing.T) {
	s := newShop()
	pictures := s.pictures()
	for _, p := range slices.Concat(s.products, s.variants) {
		response := httptest.NewRecorder()
		pictures.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, p.picturePath(), nil))
		var svg struct {
			Paths []struct {
				D string `xml:"d,attr"`
			} `xml:"g>path"`
		}
		if err := xml.Unmarshal(response.Body.Bytes(), &svg); err != nil || len(svg.Paths) == 0 || svg.Paths[0].D == "" {
			t.Fatalf("%s: got %v from %s", p.Name, err, response.Body)
		}
	}
}
