// Package ingest takes events over HTTP and hands them to Kafka, from where
// they are booked like any others.
package ingest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"
	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/semaphore"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

const (
	maxBatch = 1000
	// maxBytesInFlight bounds the bodies that one replica holds at once.
	maxBytesInFlight = 4 * route.MaxBodyBytes
)

var eventsTotal = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "shelfrank_ingest_events_total",
	Help: "Events posted over HTTP and answered with 202, by result.",
}, []string{"result"})

// Config is what ingest works with.
type Config struct {
	Calendar ranking.Calendar
	// Kafka reaches the brokers. Orders, cancels and refunds go to OrderTopic, all else to CatalogTopic.
	Kafka                    []kgo.Opt
	CatalogTopic, OrderTopic string
	// Redis remembers when an Idempotency-Key first arrived, under keys that start with Prefix.
	Redis  redis.UniversalClient
	Prefix string
}

// API serves POST /api/v1/events.
type API struct {
	config   Config
	kafka    *kgo.Client
	inFlight *semaphore.Weighted
}

// New returns the API. It connects to Kafka when the first event comes.
func New(config Config) (*API, error) {
	kafka, err := newProducer(config.Kafka)
	if err != nil {
		return nil, fmt.Errorf("set up the Kafka producer: %w", err)
	}
	return &API{config: config, kafka: kafka, inFlight: semaphore.NewWeighted(maxBytesInFlight)}, nil
}

// Close disconnects from Kafka. Call it once the server has drained.
func (a *API) Close() { a.kafka.Close() }

// Routes lists the endpoints.
func (a *API) Routes() []route.Route {
	return []route.Route{{Method: http.MethodPost, Pattern: "/api/v1/events", Scope: route.Ingest, Handle: a.post}}
}

type receipt struct {
	Accepted int         `json:"accepted"`
	Rejected []rejection `json:"rejected"`
}

type rejection struct {
	Index  int    `json:"index"`
	Reason string `json:"reason"`
}

// A message is a valid event and its place in the request.
type message struct {
	event.Event
	index int
}

var errBodyTooLarge = &reply.Problem{
	Status: http.StatusRequestEntityTooLarge, Code: "PAYLOAD_TOO_LARGE",
	Message: fmt.Sprintf("the body must be at most %d MiB; send smaller batches", route.MaxBodyBytes>>20),
}

func (a *API) post(w http.ResponseWriter, r *http.Request) error {
	arrived := time.Now()
	attempt, err := idempotencyKey(r)
	if err != nil {
		return err
	}
	size := r.ContentLength
	if size > route.MaxBodyBytes {
		return errBodyTooLarge
	} else if size < 0 {
		size = route.MaxBodyBytes
	}
	if err := a.inFlight.Acquire(r.Context(), size); err != nil {
		return reply.Unavailable("this replica is busy with other events")
	}
	defer a.inFlight.Release(size)
	texts, err := readBatch(r)
	if err != nil {
		return err
	}

	answer := receipt{Rejected: []rejection{}}
	rules := event.Rules{Calendar: a.config.Calendar, Now: arrived}
	messages := make([]message, 0, len(texts))
	for index, text := range texts {
		e, err := rules.Parse(text, arrived)
		if err == nil {
			err = fits(e)
		}
		if err != nil {
			answer.Rejected = append(answer.Rejected, rejection{index, err.Error()})
			continue
		}
		messages = append(messages, message{e, index})
	}
	if attempt != "" {
		if err := a.makeRepeatable(r.Context(), attempt, messages, arrived); err != nil {
			return err
		}
	}
	if err := a.produce(r.Context(), messages); err != nil {
		return err
	}
	answer.Accepted = len(messages)
	eventsTotal.WithLabelValues("accepted").Add(float64(answer.Accepted))
	eventsTotal.WithLabelValues("rejected").Add(float64(len(answer.Rejected)))
	return reply.Success(w, http.StatusAccepted, answer)
}

// readBatch returns the JSON text of each event in the body.
func readBatch(r *http.Request) ([]string, error) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return nil, reply.BadRequest("Content-Encoding is not supported; send the JSON as it is")
	}
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, errBodyTooLarge
	} else if err != nil {
		return nil, reply.BadRequest("the body did not arrive whole")
	}
	var whole json.RawMessage
	if err := json.Unmarshal(body, &whole); err != nil {
		return nil, reply.BadRequest("the body is not valid JSON: %v", err)
	}
	batch := gjson.ParseBytes(whole)
	if batch.IsObject() {
		return []string{batch.Raw}, nil
	}
	if !batch.IsArray() {
		return nil, reply.BadRequest("the body must be one event or an array of events")
	}
	var texts []string
	batch.ForEach(func(_, element gjson.Result) bool {
		texts = append(texts, element.Raw)
		return len(texts) <= maxBatch
	})
	if len(texts) > maxBatch {
		return nil, reply.BadRequest("the body must hold at most %d events; send smaller batches", maxBatch)
	}
	return texts, nil
}
