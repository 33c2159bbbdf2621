// Package ingest takes events over HTTP and hands them to Kafka, from where
// they are booked like any others.
package ingest

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/semaphore"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

// maxBytesInFlight bounds the bodies that one replica holds at once.
const maxBytesInFlight = 4 * route.MaxBodyBytes

// definitionsTimeout is how long a request waits to learn of a new signal or rate before it rejects an event for lack of one.
const definitionsTimeout = 500 * time.Millisecond

var errBusy = reply.Unavailable("this replica is busy with other events")

var eventsTotal = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "shelfrank_ingest_events_total",
	Help: "Events posted over HTTP and answered with 202, by result.",
}, []string{"result"})

// Config is what ingest works with.
type Config struct {
	// Ledger knows the shop's signals and currencies. Its database also remembers when events without a time first arrived under an Idempotency-Key.
	Ledger *ledger.Ledger
	// Kafka reaches the brokers. Orders, cancels and refunds go to OrderTopic, all else to CatalogTopic.
	Kafka                    []kgo.Opt
	CatalogTopic, OrderTopic string
	// Namespace is the shop's. It marks every record, so that other shops on the topic skip it.
	Namespace string
	// Mappings are the paths of mapping files, by the name that ?mapping= gives.
	Mappings map[string]string
}

// API serves POST /api/v1/events.
type API struct {
	config   Config
	mappings mappings
	producer *producer
	inFlight *semaphore.Weighted
}

// New returns the API. It connects to Kafka when the first event comes.
func New(config Config) (*API, error) {
	mappings, err := loadMappings(config.Mappings)
	if err != nil {
		return nil, err
	}
	producer, err := newProducer(config)
	if err != nil {
		return nil, fmt.Errorf("set up the Kafka producer: %w", err)
	}
	return &API{config: config, mappings: mappings, producer: producer, inFlight: semaphore.NewWeighted(maxBytesInFlight)}, nil
}

// Close disconnects from Kafka. Call it once the server has drained.
func (a *API) Close() { a.producer.close() }

// Routes lists the endpoints.
func (a *API) Routes() []route.Route {
	return []route.Route{{Method: http.MethodPost, Pattern: "/api/v1/events", Scope: route.Ingest, Handle: a.post}}
}

func (a *API) post(w http.ResponseWriter, r *http.Request) error {
	b := batch{checker: a.config.Ledger.Checker(), receipt: receipt{Rejected: []rejection{}}}
	b.checker.Timeout = definitionsTimeout
	chosen, err := a.mappings.chosen(r.URL.RawQuery)
	if err != nil {
		return err
	}
	if b.idempotency, err = newIdempotency(r); err != nil {
		return err
	}
	size := r.ContentLength
	if size > route.MaxBodyBytes {
		return errTooLarge
	} else if size < 0 {
		size = event.MaxBytes // a guess for a chunked body: assuming the largest would let only four in at once
	}
	bounded, cancel := context.WithTimeout(r.Context(), produceTimeout)
	defer cancel()
	if err := a.inFlight.Acquire(bounded, size); err != nil {
		return errBusy
	}
	defer a.inFlight.Release(size)
	if r.ContentLength < 0 && bodyExceeds(r, size) {
		// Waiting with a share in hand could block every other chunked request that does the same.
		if !a.inFlight.TryAcquire(route.MaxBodyBytes - size) {
			return errBusy
		}
		defer a.inFlight.Release(route.MaxBodyBytes - size)
	}

	records, err := readRecords(r)
	if err != nil {
		return err
	}
	if err := b.read(r.Context(), records, chosen, headersOf(r)); err != nil {
		return err
	}
	if err := a.useFirstArrival(r.Context(), &b.idempotency, b.checker.Now); err != nil {
		return err
	}
	if err := a.deliver(r.Context(), &b); err != nil {
		return err
	}
	eventsTotal.WithLabelValues("accepted").Add(float64(b.receipt.Accepted))
	eventsTotal.WithLabelValues("skipped").Add(float64(b.receipt.Skipped))
	eventsTotal.WithLabelValues("rejected").Add(float64(len(b.receipt.Rejected)))
	return reply.Success(w, http.StatusAccepted, b.receipt)
}
