package consumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/partitions"
)

const (
	// gatherRecords is how many records are decoded at a time.
	gatherRecords = 5000
	// linger is the least time between bookings, so that steady traffic is not booked one event at a time.
	linger = 25 * time.Millisecond
	// Under a backlog a batch grows, since a larger one costs less for each record, until it reaches one of these.
	maxGather     = 200 * time.Millisecond
	maxBatchRows  = 20_000
	maxBatchBytes = 32 << 20
	// recordBytes is about what a record takes in memory beside its value.
	recordBytes = 160
	// drainTime is how long booking may go on after SIGTERM.
	drainTime = 10 * time.Second
	// checkInterval is how soon a restored ledger is noticed on a partition that gets no records.
	checkInterval = 2 * time.Second
)

var emptyOffsets = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "shelfrank_kafka_empty_offsets_total",
	Help: "Offsets that held no record when they were read: compacted away, or of an aborted transaction.",
}, []string{"topic"})

// session is one membership of the group. It decodes the next batch while the last one is booked.
type session struct {
	*Consumer
	kafka   *kgo.Client
	cluster partitions.Cluster

	mu        sync.Mutex
	positions map[partitions.ID]ledger.Position // as they will be stored once all that was gathered is booked
	waiting   map[partitions.ID]bool            // assigned, but left out of the fetches
	failed    map[partitions.ID]fetchFailure    // with no record since

	rebalanceWaits atomic.Bool
	fetched        []kgo.FetchTopicPartition // not yet decoded
	losses         map[partitions.ID]loss
	gathering      *recordBatch
	booking        chan error // of the batch under way; nil without one
	lastBooked     time.Time
	lastChecked    time.Time
}

func (s *session) position(id partitions.ID) ledger.Position {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.positions[id]
}

// consume runs one session, and returns why it ended.
func (c *Consumer) consume(ctx context.Context, sessionTimeout time.Duration) error {
	// Bookings outlast ctx by drainTime, so that a shutdown books what was read.
	bookingCtx, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTime, end) })()

	s := &session{
		Consumer: c, positions: map[partitions.ID]ledger.Position{},
		waiting: map[partitions.ID]bool{}, failed: map[partitions.ID]fetchFailure{}, losses: map[partitions.ID]loss{},
	}
	joined := make(chan struct{})
	var err error
	s.kafka, err = kgo.NewClient(append([]kgo.Opt{
		kgo.WithContext(bookingCtx),
		kgo.ConsumerGroup(c.Group),
		kgo.ConsumeTopics(c.Topics...),
		kgo.AdjustFetchOffsetsFn(func(ctx context.Context, assigned offsets) (offsets, error) {
			<-joined
			return s.resume(ctx, assigned)
		}),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()), // a position out of range must be reported, not skipped
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), // so that a position can pass a transaction's marker
		kgo.BlockRebalanceOnPoll(),
		kgo.OnPartitionsCallbackBlocked(func(context.Context, *kgo.Client) { s.rebalanceWaits.Store(true) }),
		kgo.AutoCommitMarks(),
		kgo.AutoCommitInterval(time.Second),
		kgo.AutoCommitCallback(noteCommit),
		kgo.SessionTimeout(sessionTimeout),
		kgo.HeartbeatInterval(time.Second),
		kgo.FetchMaxWait(500 * time.Millisecond),
		kgo.FetchMaxBytes(2 << 20), // compressed; two fetches are held at once
		kgo.MetadataMinAge(time.Second),
		kgo.MetadataMaxAge(5 * time.Second), // how soon a topic that was missing or denied is found
	}, c.Kafka...)...)
	if err != nil {
		return fmt.Errorf("kafka client: %w", err)
	}
	s.cluster = partitions.Cluster{Kafka: s.kafka, Timeout: 5 * time.Second}
	close(joined)
	c.client.Store(s.kafka)
	defer func() {
		// Leaving the group only speeds up the rebalance, so it must not wait for a broker that is down.
		defer time.AfterFunc(3*time.Second, end).Stop()
		s.kafka.CloseAllowingRebalance()
	}()

	reading, stopReading := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { stopReading(s.watch(reading)) })
	err = s.read(reading, bookingCtx)
	stopReading(nil)
	watching.Wait()
	if errors.Is(err, ledger.ErrFenced) {
		return err
	}
	if unbooked := s.drain(bookingCtx); unbooked != nil {
		return unbooked
	}
	return cmp.Or(s.skipLosses(bookingCtx), err)
}

// read gathers and books until ctx ends or something fails. Bookings run under bookingCtx.
func (s *session) read(ctx, bookingCtx context.Context) error {
	for ctx.Err() == nil {
		// A partition changes hands only when nothing of it is held here, or its next owner would be fenced.
		if len(s.fetched) == 0 && (s.rebalanceWaits.Swap(false) || s.gathering == nil && s.booking == nil) {
			if err := s.drain(bookingCtx); err != nil {
				return err
			}
			s.kafka.AllowRebalance()
		}
		if len(s.fetched) == 0 {
			if err := s.fetch(ctx); err != nil {
				return err
			}
		}
		if err := s.awaitSchemas(ctx, bookingCtx); err != nil {
			return err
		}
		if err := s.gather(bookingCtx); err != nil {
			return err
		}

		b := s.gathering
		full := b != nil && (b.Rows() >= maxBatchRows || b.bytes >= maxBatchBytes)
		if len(s.booking) > 0 || full {
			if err := s.awaitBooking(); err != nil {
				return err
			}
		}
		if s.booking == nil && time.Since(s.lastChecked) >= checkInterval {
			if err := s.checkStored(ctx); err != nil {
				return err
			}
		}
		caughtUp := len(s.fetched) == 0 && s.kafka.BufferedFetchRecords() == 0
		if b != nil && s.booking == nil && (full || caughtUp && time.Since(s.lastBooked) >= linger || time.Since(b.started) >= maxGather) {
			s.startBooking(bookingCtx)
		}
	}
	return context.Cause(ctx)
}

// gather adds the next few fetched records to the batch.
func (s *session) gather(ctx context.Context) error {
	if len(s.fetched) == 0 {
		return nil
	}
	p := s.fetched[0]
	records := p.Records[:min(len(p.Records), gatherRecords)]
	if s.fetched[0].Records = p.Records[len(records):]; len(records) == len(p.Records) {
		s.fetched = slices.Delete(s.fetched, 0, 1)
	}
	id := fetchedFrom(p)
	from := s.position(id)
	if records[0].Offset < from.Next {
		return fmt.Errorf("%s was fetched from offset %d, but is booked up to %d", id, records[0].Offset, from.Next)
	}

	if s.gathering == nil {
		s.gathering = s.newRecordBatch()
	}
	to, err := s.gathering.add(ctx, s.Decoder, from, records)
	if err != nil {
		s.gathering = nil // it holds some of the records, and no position says which
		return err
	}
	if empty := to.Next - from.Next - int64(len(records)); empty > 0 {
		emptyOffsets.WithLabelValues(p.Topic).Add(float64(empty))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.positions[id] = to; p.Err == nil {
		delete(s.failed, id)
	}
	return nil
}

func (s *session) startBooking(ctx context.Context) {
	b, done := s.gathering, make(chan error, 1)
	s.gathering, s.booking, s.lastBooked = nil, done, time.Now()
	marks := map[string]map[int32]kgo.EpochOffset{}
	for id, move := range b.moves {
		if marks[id.Topic] == nil {
			marks[id.Topic] = map[int32]kgo.EpochOffset{}
		}
		marks[id.Topic][id.Partition] = kgo.EpochOffset{Epoch: move.To.LeaderEpoch, Offset: move.To.Next}
	}
	go func() {
		err := s.bookRecords(ctx, b)
		if err == nil {
			s.kafka.MarkCommitOffsets(marks)
		}
		done <- err
	}()
}

func (s *session) awaitBooking() (err error) {
	if s.booking != nil {
		err, s.booking = <-s.booking, nil
	}
	return err
}

// drain books everything that the session holds.
func (s *session) drain(ctx context.Context) error {
	if err := s.awaitBooking(); err != nil || s.gathering == nil {
		return err
	}
	s.startBooking(ctx)
	return s.awaitBooking()
}
