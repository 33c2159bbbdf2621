package feeds

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"time"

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

// queueTop announces the products that have entered or left the top. If none have, a resend announces the top as it is.
func (l *lease) queueTop(entries []mirror.Entry, now time.Time) {
	w, top := &l.state.Webhook, make([]string, len(entries))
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
	}{l.Name, l.List, l.Segments, without(top, w.Top), without(w.Top, top), top}
	if len(data.Entered)+len(data.Left) > 0 {
		w.queue("list.changed", now, data)
	} else if l.resendFrom < pageCount {
		w.queue("list.snapshot", now, data)
	}
	w.Top, l.resendFrom = top, pageCount
}

// queueBoards announces a board when it is first published, and again when it is first built after its last day.
// A month that is under way is built again every few minutes, which is not announced.
func (l *lease) queueBoards(published []ledger.Publication, calendar ranking.Calendar, now time.Time) {
	slices.SortFunc(published, func(a, b ledger.Publication) int {
		return cmp.Or(cmp.Compare(a.Edition.Last, b.Edition.Last), cmp.Compare(a.Edition.Period, b.Edition.Period))
	})
	w := &l.state.Webhook
	isFirstSync := w.Boards == nil
	if isFirstSync {
		w.Boards = map[string]bool{}
	}
	for _, p := range published {
		key, complete := fmt.Sprint(p.Edition.Period, " ", p.Edition.Last), calendar.Day(p.AggregatedAt) > p.Edition.Last
		if wasComplete, known := w.Boards[key]; known && (wasComplete || !complete) {
			continue
		}
		if w.Boards[key] = complete; isFirstSync && p.AggregatedAt.Before(l.createdAt) {
			continue
		}
		w.queue("board.published", now, struct {
			Feed     string         `json:"feed"`
			Period   ranking.Period `json:"period"`
			From     ranking.Day    `json:"from"`
			To       ranking.Day    `json:"to"`
			Complete bool           `json:"complete"`
		}{l.Name, p.Edition.Period, p.Edition.Span().First, p.Edition.Last, complete})
	}
}
