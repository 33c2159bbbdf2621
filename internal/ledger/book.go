package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/shelfrank/shelfrank/internal/cells"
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
	l.lastBatch.Store(&batchSize{len(b.signalProducts), len(b.identified.signals), len(b.identified.ids), len(b.likes)})
	var result Result
	version, err := l.change(ctx, func(c *change) (err error) {
		result, err = c.book(ctx, b)
		return err
	})
	if err != nil {
		return Result{}, fmt.Errorf("book: %w", err)
	}
	result.Version = version
	result.Counted = b.events - result.Duplicates - result.Erased - len(result.Refused)
	eventsBooked.WithLabelValues("counted").Add(float64(result.Counted))
	eventsBooked.WithLabelValues("duplicate").Add(float64(result.Duplicates))
	eventsBooked.WithLabelValues("erased").Add(float64(result.Erased))
	eventsBooked.WithLabelValues("rejected").Add(float64(len(b.deadLetters) + len(result.Refused)))
	orderConflicts.Add(float64(result.Conflicts))
	bookSeconds.Observe(time.Since(started).Seconds())
	return result, nil
}

// book is the steps of a booking, in order. Each adds its counts to c.delta.
func (c *change) book(ctx context.Context, b *Batch) (Result, error) {
	if err := c.movePositions(ctx, b.moves); err != nil {
		return Result{}, err
	}
	if err := c.reviveDeadLetters(ctx, b.revived); err != nil {
		return Result{}, err
	}
	signalProducts, err := c.numberProducts(ctx, b.source, b.signalProducts, b.eachOtherProduct)
	if err != nil {
		return Result{}, err
	}
	if err := c.admitSegments(ctx, b.source, b.segments[1:]); err != nil {
		return Result{}, err
	}

	var outcome facts.Outcome
	if err := c.bookWithoutFacts(ctx, b, signalProducts, &outcome); err != nil {
		return Result{}, err
	}
	erased, err := c.bookLikes(ctx, b, &outcome)
	if err != nil {
		return Result{}, err
	}
	// The catalog comes before the orders, whose counts depend on their products' parents.
	if err := c.bookCatalog(ctx, b, &outcome); err != nil {
		return Result{}, err
	}
	if err := c.bookOrders(ctx, b, &outcome); err != nil {
		return Result{}, err
	}

	result := Result{Duplicates: outcome.Duplicates, Conflicts: outcome.Conflicts, Erased: erased}
	for _, refusal := range outcome.Refused {
		result.Refused = append(result.Refused, refusedLetter(refusal))
	}
	return result, c.storeDeadLetters(ctx, b.source, slices.Concat(b.deadLetters, result.Refused))
}

// bookWithoutFacts counts the events that leave no fact: views and the like, and orders without an id. It runs
// first, so that the delta holds nothing else when keepForUndo stores it.
func (c *change) bookWithoutFacts(ctx context.Context, b *Batch, signalProducts []cells.Product, outcome *facts.Outcome) error {
	if err := c.bookSignals(ctx, b, signalProducts, outcome); err != nil {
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
