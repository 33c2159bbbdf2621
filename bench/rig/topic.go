package rig

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/bench/seed"
	"github.com/shelfrank/shelfrank/internal/event"
)

// Partitions is the number of partitions of a topic. Records go to them in turn.
const Partitions = 4

// Topic is a Kafka topic. Use it from one goroutine.
type Topic struct {
	Name     string
	Encoding seed.Encoding
	// Sent counts the records.
	Sent int

	kafka   *kgo.Client
	failure atomic.Pointer[error]
}

// NewTopic returns an empty topic for events in shelfrank's own shape.
func (r *Rig) NewTopic(ctx context.Context) (*Topic, error) {
	t := &Topic{Name: r.newName(), Encoding: seed.JSON, kafka: r.kafka}
	_, err := kadm.NewClient(r.kafka).CreateTopic(ctx, Partitions, 1, nil, t.Name)
	return t, err
}

// Close deletes the topic.
func (t *Topic) Close() {
	t.kafka.PurgeTopicsFromClient(t.Name)
	tidy(t.Name, func(ctx context.Context) error {
		_, err := kadm.NewClient(t.kafka).DeleteTopic(ctx, t.Name)
		return err
	})
}

// Send returns once the broker has the events.
func (t *Topic) Send(ctx context.Context, parts ...iter.Seq[event.Event]) error {
	for _, events := range parts {
		t.Queue(ctx, events)
	}
	err := t.kafka.Flush(ctx)
	if failure := t.failure.Load(); failure != nil {
		err = fmt.Errorf("produce: %w", *failure)
	}
	return err
}

// Queue sends events without waiting for the broker. The next Send reports a failure.
func (t *Topic) Queue(ctx context.Context, events iter.Seq[event.Event]) {
	note := func(_ *kgo.Record, err error) {
		if err != nil {
			t.failure.Store(new(err))
		}
	}
	for e := range events {
		t.kafka.Produce(ctx, &kgo.Record{Topic: t.Name, Partition: int32(t.Sent % Partitions), Value: t.Encoding(e)}, note)
		t.Sent++
	}
}

// AwaitGroup returns the time at which a consumer group first has a member with partitions.
func (r *Rig) AwaitGroup(ctx context.Context, group string) (time.Time, error) {
	admin := kadm.NewClient(r.kafka)
	err := Await(ctx, func() error {
		groups, err := admin.DescribeGroups(ctx, group)
		if len(groups.AssignedPartitions()) == 0 {
			return errors.Join(errors.New("no consumer has partitions"), err)
		}
		return nil
	})
	return time.Now(), err
}
