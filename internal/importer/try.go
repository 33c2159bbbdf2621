package importer

import (
	"context"
	"slices"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Trial is a reading of samples, which may be meant for Kafka or HTTP, without a ledger.
type Trial struct {
	Calendar ranking.Calendar
	OwnTypes []string          // the event types of the shop's own signals
	Headers  map[string]string // of every JSON record
	// Event and Rejection are called in the order of the files. An event that takes its time from its arrival has none.
	Event     func(*event.Event)
	Rejection func(Rejection)
}

// Shop returns the shop that the samples are read for.
func (t *Trial) Shop() *event.Shop {
	signals := slices.Clone(ranking.BuiltInSignals)
	for _, eventType := range t.OwnTypes {
		signals = append(signals, ranking.Signal{EventType: eventType, Own: true})
	}
	return &event.Shop{Signals: signals}
}

// Try shows what the files of q hold.
func Try(ctx context.Context, q Request, trial Trial) (report Report, err error) {
	r := newReading(q, trial.Calendar, time.Now(), *trial.Shop())
	defer r.close()
	r.trial = &trial
	if err := r.readFiles(ctx); err != nil {
		return report, err
	}
	if r.Kind == Products {
		err = r.reviewCatalog(ctx)
	} else {
		err = r.reviewOrders(ctx, comparison{files: r.files})
	}
	if report.SharedIDs = r.catalog.shared; err != nil {
		return report, err
	}
	for _, f := range r.files {
		if f.ambiguity != nil {
			return report, f.ambiguity
		}
		report.include(f)
		if err := r.eachReviewed(ctx, f, f.chunks, r.show); err != nil {
			return report, err
		}
	}
	return report, nil
}

// show gives an entry to the trial. A row is shown in the shape of a message, with its product under items.
func (r *reading) show(row *entry) {
	if row.rejection != nil {
		r.trial.Rejection(*row.rejection)
		return
	}
	if row.event.Row = false; row.event.At.Equal(r.rules.Now) {
		row.event.At = time.Time{}
	}
	r.trial.Event(row.event)
}

func (t *Trial) header(name string) string {
	if t == nil {
		return ""
	}
	return t.Headers[name]
}
