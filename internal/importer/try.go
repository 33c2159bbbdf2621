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
	show := func(e *event.Event) {
		if e.At.Equal(r.rules.Now) {
			e.At = time.Time{}
		}
		trial.Event(e)
	}
	for _, f := range r.files {
		if f.unclear != nil {
			return report, f.unclear
		}
		report.include(f)
		to := listener{event: show, rejection: func(r Rejection, _ string) { r.File = f.name; trial.Rejection(r) }}
		if err := r.replayAll(ctx, f, r.reviewed(f, to)); err != nil {
			return report, err
		}
	}
	return report, nil
}

func (t *Trial) header(name string) string {
	if t == nil {
		return ""
	}
	return t.Headers[name]
}
