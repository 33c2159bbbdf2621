package ingest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

// produceTimeout is how long a caller waits for Kafka before it is told to retry.
const produceTimeout = 5 * time.Second

// ownShape tells the consumer to read a record as it is, even on a topic that has a mapping.
var ownShape = []kgo.RecordHeader{{Key: mapping.OwnShapeHeader, Value: []byte("true")}}

func newProducer(options []kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(slices.Concat(options, []kgo.Opt{
		kgo.RequiredAcks(kgo.AllISRAcks()),
		kgo.AllowAutoTopicCreation(),
		kgo.ProducerLinger(0),                            // concurrent requests fill batches by themselves
		kgo.ProducerBatchMaxBytes(event.MaxBytes + 4096), // the default is just short of the largest event
		kgo.MaxBufferedRecords(20 * maxEvents),
		kgo.MaxBufferedBytes(2 * maxBytesInFlight),
		// Without these, records whose caller was told 503 would be kept, and sent whenever Kafka returns.
		kgo.AllowIdempotentProduceCancellation(),
		kgo.RecordDeliveryTimeout(produceTimeout),
		kgo.MetadataMinAge(500 * time.Millisecond), // find a restarted broker within one request's patience
	})...)
}

// produce returns nil once Kafka has every message. After an error it may have some.
func (a *API) produce(ctx context.Context, messages []*message) error {
	// A record that is cancelled fails all others of its partition, so a caller that hangs up must not cancel any.
	lasting := context.WithoutCancel(ctx)
	results := make(chan error, len(messages))
	report := func(_ *kgo.Record, err error) { results <- err }
	for _, m := range messages {
		record := &kgo.Record{Topic: a.config.CatalogTopic, Key: []byte(m.key), Value: m.value, Headers: ownShape}
		if m.rejected != "" {
			record.Headers = append(slices.Clip(ownShape), kgo.RecordHeader{Key: mapping.RejectedHeader, Value: []byte(m.rejected)})
		}
		if m.ofOrder {
			record.Topic = a.config.OrderTopic
		}
		a.kafka.TryProduce(lasting, record, report)
	}

	ctx, cancel := context.WithTimeout(ctx, produceTimeout+time.Second)
	defer cancel()
	for range messages {
		var err error
		select {
		case err = <-results:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return fmt.Errorf("hand events to Kafka: %w", err)
		}
	}
	return nil
}
