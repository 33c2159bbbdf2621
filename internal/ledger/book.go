package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var (
	eventsBooked = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "shelfrank_events_total",
		Help: "Events booked, by outcome: counted, duplicate or rejected.",
	}, []string{"outcome"})
	orderConflicts = promauto.NewCounter(prometheus.CounterOpts{
		Name: "shelfrank_order_conflicts_total",
		Help: "Times that an order's product arrived again with another time, quantity or amount.",
	})
	bookSeconds = promauto.NewHistogram(prometheus.HistogramOpts{
		Name: "shelfrank_book_seconds",
		Help: "How long booking a batch took.",
	})
)

// Result says what became of a batch's events.
type Result struct {
	Version    Version
	Counted    int
	Duplicates int
	Conflicts  int // order lines that arrived again, and differed
}

// Book counts a batch and moves its positions, all or nothing. After any error but ErrFenced it
// may be called again with the same batch: if the first commit did go through, the positions fence it.
func (l *Ledger) Book(ctx context.Context, b *Batch) (Result, error) {
	started := time.Now()
	var result Result
	version, err := l.change(ctx, func(c *change) error {
		result = Result{}
		if err := c.move(ctx, b.moves); err != nil {
			return err
		}
		if err := c.bookDeadLetters(ctx, b); err != nil {
			return err
		}
		if err := c.number(ctx, b.productIDs); err != nil {
			return err
		}
		for _, step := range [...]func(context.Context, *Batch, *Result) error{c.bookFactless, c.bookLikes, c.bookOrders, c.bookCatalog} {
			if err := step(ctx, b, &result); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return Result{}, fmt.Errorf("book: %w", err)
	}
	result.Version, result.Counted = version, b.events-result.Duplicates
	eventsBooked.WithLabelValues("counted").Add(float64(result.Counted))
	eventsBooked.WithLabelValues("duplicate").Add(float64(result.Duplicates))
	eventsBooked.WithLabelValues("rejected").Add(float64(len(b.deadLetters)))
	orderConflicts.Add(float64(result.Conflicts))
	bookSeconds.Observe(time.Since(started).Seconds())
	return result, nil
}

// bookFactless counts views and id-less orders. It runs first, so the delta holds nothing else when
// a file's share is set aside for undoing.
func (c *change) bookFactless(ctx context.Context, b *Batch, result *Result) error {
	b.views.fold(c.numbers.byID, &c.delta)
	if err := c.bookViewsWithID(ctx, b, result); err != nil {
		return err
	}
	for _, said := range b.loneOrders {
		var lone order
		lone.hear(b.source, []orderEvent{said}, c.numbers.byID, result)
		lone.contribute(c.delta.add)
	}

	b.viewTimes.queue(&c.writes, b.source, CoversViews)
	b.loneOrderTimes.queue(&c.writes, b.source, CoversOrders)
	if b.source != Kafka {
		p := c.delta.pack()
		c.writes.Queue(`
			insert into source_counts (source, grain, slot, cells)
			select $1, * from unnest($2::text[], $3::bigint[], $4::bytea[])`, b.source, p.grains, p.slots, p.cells)
	}
	return nil
}
