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
	"github.com/shelfrank/shelfrank/internal/mirror"
)

var sentTotal = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "shelfrank_feed_sent_total",
	Help: "Values and webhook messages that feeds have sent, by feed and outcome: applied, absent from the index, or refused.",
}, []string{"feed", "outcome"})

// ErrRefused means that the destination took all but some values, and that trying again at once would not help.
var ErrRefused = errors.New("the destination refused values")

// Syncer syncs a shop's feeds. It is safe for concurrent use.
type Syncer struct {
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
	l, err := Store{s.Mirror.Ledger.Pool()}.acquireLease(ctx, name, runID, full)
	if err != nil {
		return result, err
	}
	renewing, stop := context.WithCancel(ctx)
	defer stop()
	go l.renew(renewing)

	secret := strings.TrimSpace(os.Getenv(l.SecretEnv))
	switch {
	case l.SecretEnv != "" && secret == "":
		err = fmt.Errorf("the worker has no variable %s", l.SecretEnv)
	case l.To == Webhook:
		result, err = s.syncWebhook(ctx, l, secret)
	default:
		result, err = s.syncValues(ctx, l, secret)
	}
	for outcome, count := range map[string]int{"applied": result.Applied, "absent": result.Absent, "refused": result.Refused} {
		sentTotal.WithLabelValues(name, outcome).Add(float64(count))
	}
	return result, cmp.Or(err, l.release(ctx, err))
}
