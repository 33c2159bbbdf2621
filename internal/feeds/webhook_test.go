package feeds_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/internal/ranking"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// receiver verifies each message as a shop would.
type receiver struct {
	URL string

	mu       sync.Mutex
	got      []delivery
	statuses []int // of its next answers
}

type delivery struct{ id, body string }

func newReceiver(t *testing.T) *receiver {
	verifier, err := standardwebhooks.NewWebhook(hookSecret)
	if err != nil {
		t.Fatal(err)
	}
	r := new(receiver)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if err := verifier.Verify(body, request.Header); err != nil || request.URL.Path != "/hook" {
			t.Errorf("a message to %s: %v", request.URL.Path, err)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.got = append(r.got, delivery{request.Header.Get("Webhook-Id"), string(body)}); len(r.statuses) > 0 {
			w.Header().Set("Retry-After", "0")
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(r.statuses[0])
			_, _ = io.WriteString(w, "Cannot POST "+request.URL.Path) // a path may hold a token
			r.statuses = r.statuses[1:]
		}
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL + "/hook"
	return r
}

func (r *receiver) answer(statuses ...int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.statuses = statuses
}

func (r *receiver) take() (got []delivery) {
	r.mu.Lock()
	defer r.mu.Unlock()
	got, r.got = r.got, nil
	return got
}

func formatDeliveries(got []delivery) string {
	return ts.Join(got, func(d delivery) string {
		var m struct {
			Type string
			Data json.RawMessage
		}
		if err := json.Unmarshal([]byte(d.body), &m); err != nil {
			return err.Error()
		}
		return m.Type + " " + strings.NewReplacer(`"feed":"feed",`, "", `"list":"best-sellers",`, "", `"`, "").Replace(string(m.Data))
	})
}

func feedWebhook(t *testing.T) (s *shop, r *receiver, expect func(what, want string)) {
	t.Parallel()
	s, r = newShop(t), newReceiver(t)
	s.sell(2, "A", "B", "B")
	s.Publish(ranking.Weekly.Edition(s.Today - 30))
	s.add(feeds.Feed{To: feeds.Webhook, URL: r.URL, Size: 2, SecretEnv: "HOOK_SECRET"})
	expect = func(what, want string) {
		t.Helper()
		s.sync()
		s.Expect(what, formatDeliveries(r.take()), want)
	}
	expect("at first", "list.changed {entered:[B,A],left:[],top:[B,A]}")
	return s, r, expect
}

func TestAWebhookTellsWhoEntersAndLeavesTheTop(t *testing.T) {
	s, r, expect := feedWebhook(t)
	s.sell(3, "A")
	expect("after a move within the top", "")
	s.sell(9, "C")
	expect("after a newcomer", "list.changed {entered:[C],left:[B],top:[C,A]}")
	_, err := s.try(true)
	s.Must(err)
	s.Expect("in full", formatDeliveries(r.take()), "list.snapshot {entered:[],left:[],top:[C,A]}")
}

func TestAWebhookTellsOfPublishedBoards(t *testing.T) {
	s, _, expect := feedWebhook(t)
	week, month := ranking.Weekly.Edition(s.Today-1), ranking.Monthly.Edition(s.Today)
	message := func(e ranking.Edition, complete bool) string {
		return fmt.Sprintf("board.published {period:%s,from:%s,to:%s,complete:%t}", e.Period, e.Span().First, e.Last, complete)
	}
	s.Publish(week, month)
	expect("new boards", message(week, true)+", "+message(month, false))
	s.Publish(week, month)
	expect("the same boards again", "")
	s.SQL(`update boards set aggregated_at = $1 where period = 'MONTHLY'`, s.Now.Add(32*24*time.Hour))
	s.SQL(`update boards_revision set revision = revision + 1`)
	expect("the month after its end", message(month, true))
}

func TestARepeatHasTheSameIDAndNothingIsLost(t *testing.T) {
	s, r, _ := feedWebhook(t)
	s.sell(9, "C")
	r.answer(http.StatusInternalServerError, http.StatusTemporaryRedirect, http.StatusTooManyRequests)
	_, err := s.try(false)
	s.Expect("an error", fmt.Sprint(err), "the destination answered 500 Internal Server Error")
	s.sell(12, "D")
	_, err = s.try(false)
	s.expectError("a redirect", err, "307")
	s.sync()
	got := r.take()
	if len(got) != 5 || got[0] != got[1] || got[0] != got[2] || got[0] != got[3] || got[0].id == got[4].id {
		t.Fatalf("want one message four times, and then another: %v", got)
	}
	s.Expect("the messages", formatDeliveries(got[3:]), "list.changed {entered:[C],left:[A],top:[C,B]}, list.changed {entered:[D],left:[B],top:[D,C]}")
}
