package ingest

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/semaphore"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

// produceTimeout is how long a caller waits for an answer from Kafka before it is told to retry.
const produceTimeout = 5 * time.Second

// A producer writes messages to Kafka, in batches as small as a topic demands.
type producer struct {
	catalogTopic, orderTopic string
	headers                  []kgo.RecordHeader

	// shared batches the records of all requests together.
	shared *kgo.Client
	// exclusive serves one request at a time, so a batch that is refused holds only what that request put in it.
	exclusive *kgo.Client
	turn      *semaphore.Weighted

	// The id and a serial number make each key unique, so compaction removes nothing.
	id     string
	serial atomic.Uint64
}

func newProducer(config Config) (*producer, error) {
	options := slices.Concat(config.Kafka, []kgo.Opt{
		kgo.RequiredAcks(kgo.AllISRAcks()),
		kgo.AllowAutoTopicCreation(),
		kgo.RecordPartitioner(kgo.BasicConsistentPartitioner(partitionBySubject)),
		kgo.ProducerLinger(0), // concurrent requests fill batches by themselves
		kgo.MaxBufferedRecords(20 * maxEvents),
		kgo.MaxBufferedBytes(2 * maxBytesInFlight),
		// Without these, records whose caller was told 503 would be kept, and sent whenever Kafka returns.
		kgo.AllowIdempotentProduceCancellation(),
		kgo.RecordDeliveryTimeout(produceTimeout),
		kgo.MetadataMinAge(500 * time.Millisecond), // find a restarted broker within one request's timeout
	})
	shared, err := kgo.NewClient(options...)
	if err != nil {
		return nil, err
	}
	// This client has room for the largest event, so only the broker can call one too large.
	exclusive, err := kgo.NewClient(append(options, kgo.ProducerBatchMaxBytes(event.MaxBytes+4096))...)
	if err != nil {
		shared.Close()
		return nil, err
	}
	return &producer{
		catalogTopic: config.CatalogTopic, orderTopic: config.OrderTopic,
		headers: []kgo.RecordHeader{
			{Key: event.OwnShapeHeader, Value: []byte("true")},
			{Key: mapping.ShopHeader, Value: []byte(config.Namespace)},
		},
		shared: shared, exclusive: exclusive, turn: semaphore.NewWeighted(1), id: rand.Text()[:16],
	}, nil
}

func (p *producer) close() {
	p.shared.Close()
	p.exclusive.Close()
}

func (p *producer) record(m *message) *kgo.Record {
	key := fmt.Appendf(nil, "%s/%s-%d", m.subject, p.id, p.serial.Add(1))
	record := &kgo.Record{Topic: p.catalogTopic, Key: key, Value: m.value, Headers: p.headers}
	if m.rejected != "" {
		record.Headers = append(slices.Clip(p.headers), kgo.RecordHeader{Key: mapping.RejectedHeader, Value: []byte(m.rejected)})
	}
	if m.isOrder {
		record.Topic = p.orderTopic
	}
	return record
}

// partitionBySubject chooses the partition that Kafka's own partitioner would, were the key the subject alone.
func partitionBySubject(topic string) func(*kgo.Record, int) int {
	byKey := kgo.StickyKeyPartitioner(nil).ForTopic(topic)
	return func(r *kgo.Record, partitions int) int {
		return byKey.Partition(&kgo.Record{Key: r.Key[:bytes.LastIndexByte(r.Key, '/')]}, partitions)
	}
}

// send returns once Kafka has every message but those that are too large even alone. After an error it may have some.
func (p *producer) send(ctx context.Context, messages []*message) (tooLarge []*message, err error) {
	refused, err := p.try(ctx, p.shared, messages)
	if err != nil || len(refused) == 0 {
		return nil, err
	}
	bounded, cancel := context.WithTimeout(ctx, produceTimeout)
	defer cancel()
	if err := p.turn.Acquire(bounded, 1); err != nil {
		return nil, fmt.Errorf("wait to split a batch above the topic's max.message.bytes (lower --kafka-batch-bytes to that): %w", err)
	}
	defer p.turn.Release(1)
	// A request that gave up may have left records behind.
	if err := p.exclusive.Flush(bounded); err != nil {
		return nil, fmt.Errorf("hand events to Kafka: %w", err)
	}
	return p.sendInHalves(ctx, refused)
}

func (p *producer) sendInHalves(ctx context.Context, messages []*message) (tooLarge []*message, err error) {
	for half := range slices.Chunk(messages, (len(messages)+1)/2) {
		refused, err := p.try(ctx, p.exclusive, half)
		if len(refused) > 0 && len(half) > 1 {
			refused, err = p.sendInHalves(ctx, refused)
		}
		if err != nil {
			return nil, err
		}
		tooLarge = append(tooLarge, refused...)
	}
	return tooLarge, nil
}

// try produces each message once. It returns, in order, those to send again because a batch was too large.
func (p *producer) try(ctx context.Context, client *kgo.Client, messages []*message) (again []*message, err error) {
	// A record that is cancelled fails all others of its partition, so a caller that hangs up must not cancel any.
	lasting := context.WithoutCancel(ctx)
	results, refused := make(chan error, len(messages)), make([]bool, len(messages))
	for i, m := range messages {
		client.TryProduce(lasting, p.record(m), func(_ *kgo.Record, err error) {
			if errors.Is(err, kerr.MessageTooLarge) || errors.Is(err, kerr.RecordListTooLarge) {
				refused[i], err = true, nil
			}
			results <- err
		})
	}

	ctx, cancel := context.WithTimeout(ctx, produceTimeout+time.Second)
	defer cancel()
	for range messages {
		select {
		case err = <-results:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return nil, fmt.Errorf("hand events to Kafka: %w", err)
		}
	}

	// Of updates with one time the last to arrive stands, so those that overtook a refused one are repeated after it.
	overtaken := map[string]bool{}
	for i, m := range messages {
		if refused[i] && m.isUpdate {
			overtaken[m.subject] = true
		}
		if refused[i] || m.isUpdate && overtaken[m.subject] {
			again = append(again, m)
		}
	}
	return again, nil
}
