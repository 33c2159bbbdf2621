package feeds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

var sentTotal = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "shelfrank_feed_sent_total",
	Help: "Values and webhook messages that feeds have sent, by feed and outcome: applied, absent from the index, or refused.",
}, []string{"feed", "outcome"})

// ErrRefused means that the destination took all but some values, and that trying again at once would not help.
var ErrRefused = errors.New("the destination refused values")

// Syncer syncs a shop's feeds. It is safe for concurrent use.
type Syncer struct {
	// Mirror must be Searchable, or a segment's own stock is not seen.
	Mirror *mirror.Mirror
	Kafka  connect.Kafka
}

// Result counts what a sync did, also one that failed.
type Result struct {
	Listed int // products that have a value, or are in a webhook's top
	// What became of the values or the messages that were due.
	Applied, Absent, Refused int

	unit string
}

func (r Result) String() string {
	text := fmt.Sprintf("%s sent: %d", r.unit, r.Applied)
	if r.Absent > 0 {
		text += fmt.Sprintf("; products that are not in the index: %d", r.Absent)
	}
	return text
}

// Sync sends a feed's destination what it lacks. With full it sends everything, once for each runID.
func (s Syncer) Sync(ctx context.Context, name, runID string, full bool) (result Result, err error) {
	t, err := Store{s.Mirror.Ledger.Pool()}.awaitTurn(ctx, name, runID, full)
	if err != nil {
		return result, err
	}
	keeping, stop := context.WithCancel(ctx)
	defer stop()
	go t.keep(keeping)

	secret := strings.TrimSpace(os.Getenv(t.SecretEnv))
	switch {
	case t.SecretEnv != "" && secret == "":
		err = fmt.Errorf("the worker has no variable %s", t.SecretEnv)
	case t.To == Webhook:
		result, err = s.syncWebhook(ctx, t, secret)
	default:
		result, err = s.syncValues(ctx, t, secret)
	}
	for outcome, count := range map[string]int{"applied": result.Applied, "absent": result.Absent, "refused": result.Refused} {
		sentTotal.WithLabelValues(name, outcome).Add(float64(count))
	}
	return result, cmp.Or(err, t.end(ctx, err))
}

// listReader is a feed's list as it stands.
type listReader struct {
	*mirror.Ranker
	state    *mirror.State
	shelf    mirror.Shelf
	halfLife ranking.HalfLife
}

// readList lends read the feed's list. It is not filled, since what fills a list has no value on it.
func (s Syncer) readList(ctx context.Context, f Feed, read func(listReader)) error {
	defer ops.Progress(ctx)
	state, err := s.Mirror.Sync(ctx)
	if err != nil {
		return err
	}
	list, found := state.Lists.Named(f.List)
	if !found {
		return ledger.NoSuchList{Name: f.List}
	}
	segment, err := ranking.ParseFilter(f.Segments...)
	if err != nil {
		return err
	}
	l := s.Mirror.Ledger
	shelf := mirror.Shelf{List: list.Name, LaunchedWithin: list.LaunchedWithin, Day: l.Calendar.Day(l.Now()), Segment: segment, Apart: f.Apart}
	return state.ReadList(ctx, shelf, false, func(r *mirror.Ranker, decay *mirror.Decay) { read(listReader{r, state, shelf, decay.HalfLife}) })
}
