package feeds

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// webhookState is what the receiver will know once it has had the outbox.
type webhookState struct {
	Top []string `json:"top"`
	// Boards holds the published weeks and months, and whether each was built after its last day.
	Boards map[string]bool `json:"boards"`
	// Outbox is stored before it is posted, so that a repeat has the same id and body.
	Outbox []message `json:"outbox,omitempty"`
}

type message struct {
	ID   string `json:"id"`
	Body string `json:"body"`
}

func (w *webhookState) queue(kind string, now time.Time, data any) {
	w.Outbox = append(w.Outbox, message{"msg_" + rand.Text(), string(asJSON(struct {
		Type      string          `json:"type"`
		Timestamp time.Time       `json:"timestamp"`
		Data      json.RawMessage `json:"data"`
	}{kind, now.UTC().Truncate(time.Second), asJSON(data)}))})
}

// syncWebhook queues nothing while earlier messages wait, so an outage of any length ends in one message about the top.
func (s Syncer) syncWebhook(ctx context.Context, t *turn, secret string) (Result, error) {
	result := Result{unit: "Messages"}
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return result, fmt.Errorf("the secret in %s must be whsec_ and then base64", t.SecretEnv)
	}
	deliver := func() error {
		for outbox := &t.state.Webhook.Outbox; ; *outbox, result.Applied = (*outbox)[1:], result.Applied+1 {
			if err := t.save(ctx); err != nil || len(*outbox) == 0 {
				return err
			}
			if err := post(ctx, server{url: t.URL, secret: secret}, signer, (*outbox)[0]); err != nil {
				return err
			}
		}
	}
	if err := deliver(); err != nil {
		return result, err
	}
	l := s.Mirror.Ledger
	err = s.readList(ctx, t.Feed, func(list listReader) {
		t.queueTop(list.Top(mirror.Group{}, t.Size), l.Now())
		t.queueBoards(slices.Collect(list.state.Publications()), l.Calendar, l.Now())
	})
	if err == nil {
		result.Listed = len(t.state.Webhook.Top)
		err = deliver()
	}
	return result, err
}

func post(ctx context.Context, to server, signer *standardwebhooks.Webhook, m message) error {
	to.prepare = func(r *http.Request) {
		now := time.Now()
		signature, _ := signer.Sign(m.ID, now, []byte(m.Body)) // an HMAC cannot fail
		r.Header.Set(standardwebhooks.HeaderWebhookID, m.ID)
		r.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
		r.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	}
	return to.call(ctx, http.MethodPost, "", []byte(m.Body), nil)
}

func (t *turn) queueTop(entries []mirror.Entry, now time.Time) {
	w, top := &t.state.Webhook, make([]string, len(entries))
	for i, entry := range entries {
		top[i] = entry.ID
	}
	without := func(ids, others []string) []string {
		return slices.DeleteFunc(append([]string{}, ids...), func(id string) bool { return slices.Contains(others, id) })
	}
	data := struct {
		Feed     string   `json:"feed"`
		List     string   `json:"list"`
		Segments []string `json:"segments,omitempty"`
		Entered  []string `json:"entered"`
		Left     []string `json:"left"`
		Top      []string `json:"top"`
	}{t.Name, t.List, t.Segments, without(top, w.Top), without(w.Top, top), top}
	if len(data.Entered)+len(data.Left) > 0 {
		w.queue("list.changed", now, data)
	} else if t.resendFrom < pageCount {
		w.queue("list.snapshot", now, data)
	}
	w.Top, t.resendFrom = top, pageCount
}

// queueBoards announces a board when it is first published, and again when it is first built after its last day.
// A month that is under way is built again every few minutes, and that is no news.
func (t *turn) queueBoards(published []ledger.Publication, calendar ranking.Calendar, now time.Time) {
	slices.SortFunc(published, func(a, b ledger.Publication) int {
		return cmp.Or(cmp.Compare(a.Edition.Last, b.Edition.Last), cmp.Compare(a.Edition.Period, b.Edition.Period))
	})
	w := &t.state.Webhook
	isFirstSync := w.Boards == nil
	if isFirstSync {
		w.Boards = map[string]bool{}
	}
	for _, p := range published {
		key, complete := fmt.Sprint(p.Edition.Period, " ", p.Edition.Last), calendar.Day(p.AggregatedAt) > p.Edition.Last
		if wasComplete, known := w.Boards[key]; known && (wasComplete || !complete) {
			continue
		}
		if w.Boards[key] = complete; isFirstSync && p.AggregatedAt.Before(t.createdAt) {
			continue
		}
		w.queue("board.published", now, struct {
			Feed     string         `json:"feed"`
			Period   ranking.Period `json:"period"`
			From     ranking.Day    `json:"from"`
			To       ranking.Day    `json:"to"`
			Complete bool           `json:"complete"`
		}{t.Name, p.Edition.Period, p.Edition.Span().First, p.Edition.Last, complete})
	}
}
