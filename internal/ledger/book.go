package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/shelfrank/shelfrank/internal/facts"
)

var (
	eventsBooked = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "shelfrank_events_total",
		Help: "Events booked, by outcome: counted, duplicate, rejected, or erased with their user.",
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
	Conflicts  int          // order lines that arrived again, and differed
	Erased     int          // likes that were dropped, because their user was erased after them
	Refused    []DeadLetter // valid events that would have passed a limit, and are dead letters instead
}

// Book counts a batch and moves its positions, all or nothing. After any error but ErrFenced it
// may be called again with the same batch: if the first commit did go through, the positions fence it.
func (l *Ledger) Book(ctx context.Context, b *Batch) (Result, error) {
	started := time.Now()
	l.lastBatch.Store(&batchSize{len(b.signalProducts), len(b.marked.signals), len(b.marked.ids), len(b.likes)})
	var result Result
	version, err := l.change(ctx, func(c *change) (err error) {
		result, err = c.book(ctx, b)
		return err
	})
	if err != nil {
		return Result{}, fmt.Errorf("book: %w", err)
	}
	result.Version, result.Counted = version, b.events-result.Duplicates-result.Erased-len(result.Refused)
	eventsBooked.WithLabelValues("counted").Add(float64(result.Counted))
	eventsBooked.WithLabelValues("duplicate").Add(float64(result.Duplicates))
	eventsBooked.WithLabelValues("erased").Add(float64(result.Erased))
	eventsBooked.WithLabelValues("rejected").Add(float64(len(b.deadLetters) + len(result.Refused)))
	orderConflicts.Add(float64(result.Conflicts))
	bookSeconds.Observe(time.Since(started).Seconds())
	return result, nil
}

func (c *change) book(ctx context.Context, b *Batch) (result Result, err error) {
	var (
		outcome facts.Outcome
		likes   []likeEvent
	)
	for _, step := range [...]func() error{
		func() error { return c.move(ctx, b.moves) },
		func() error { return c.reviveDeadLetters(ctx, b.revived) },
		func() error { return c.number(ctx, b.source, b.productIDs) },
		func() error { return c.admitSegments(ctx, b.source, b.segments[1:]) },
		func() error { return c.bookWithoutFacts(ctx, b, &outcome) },
		func() (err error) {
			likes, err = withoutErased(ctx, c, b.likes, func(e *likeEvent) int64 { return e.sent }, func(e *likeEvent) []string { return []string{e.user} })
			return err
		},
		func() error { return c.bookLikes(ctx, b.source, likes, &outcome) },
		func() error { return c.bookCatalog(ctx, b, &outcome) }, // before the orders, which go by the parents
		func() error { return c.bookOrders(ctx, b, &outcome) },
	} {
		if err := step(); err != nil {
			return result, err
		}
	}
	result = Result{Duplicates: outcome.Duplicates, Conflicts: outcome.Conflicts, Erased: len(b.likes) - len(likes)}
	for _, refusal := range outcome.Refused {
		result.Refused = append(result.Refused, refusedLetter(refusal))
	}
	return result, c.storeDeadLetters(ctx, b.source, slices.Concat(b.deadLetters, result.Refused))
}

// bookWithoutFacts counts the events that leave no fact: views and the like, and orders without an id. It runs
// first, so the delta holds nothing else when a file's share is set aside for undoing.
func (c *change) bookWithoutFacts(ctx context.Context, b *Batch, outcome *facts.Outcome) error {
	if err := c.bookSignals(ctx, b, outcome); err != nil {
		return err
	}
	for i, e := range b.ordersWithoutID {
		if c.needsFacts(e) {
			continue
		}
		var order facts.Order
		order.Apply(c.shop(), b.source, facts.Import{}, b.ordersWithoutID[i:i+1], outcome)
		for count := range order.Counts() {
			c.delta.add(count)
		}
	}

	b.signalTimes.queue(&c.writes, b.source, CoversViews)
	b.orderTimes.queue(&c.writes, b.source, CoversOrders)
	c.keepForUndo(b.source)
	return nil
}

// keepForUndo stores the delta so far as a file's share.
func (c *change) keepForUndo(source Source) {
	if source != Kafka {
		p := c.delta.pack()
		c.writes.Queue(`
			insert into source_counts (source, series, grain, slot, cells)
			select $1, * from unnest($2::integer[], $3::text[], $4::bigint[], $5::bytea[])`, source, p.series, p.grains, p.slots, p.cells)
	}
}
