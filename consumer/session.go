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
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/partitions"
)

const (
	gatherRecords = 5000
	// linger is the least time between bookings, so that steady traffic is not booked one event at a time.
	linger = 25 * time.Millisecond
	// Under a backlog a batch grows, since a larger one folds better, until it reaches one of these.
	maxGather     = 200 * time.Millisecond
	maxBatchRows  = 20_000
	maxBatchBytes = 32 << 20
	// recordBytes is about what a record takes in memory beside its value.
	recordBytes = 160
	// drainTime is how long booking may go on after SIGTERM.
	drainTime = 10 * time.Second
	// auditPause is how soon a restored ledger is noticed on a partition that gets no records.
	auditPause = 2 * time.Second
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
	gathering      *gathering
	booking        chan error // of the batch under way; nil without one
	lastBooked     time.Time
	lastAudited    time.Time
}

func (c *Consumer) consume(ctx context.Context, sessionTimeout time.Duration) error {
	lasting, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTime, end) })()

	s := &session{
		Consumer: c, positions: map[partitions.ID]ledger.Position{},
		waiting: map[partitions.ID]bool{}, failed: map[partitions.ID]fetchFailure{}, losses: map[partitions.ID]loss{},
	}
	joined := make(chan struct{})
	var err error
	s.kafka, err = kgo.NewClient(append([]kgo.Opt{
		kgo.WithContext(lasting),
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
	s.cluster = partitions.Cluster{Kafka: s.kafka, Patience: 5 * time.Second}
	close(joined)
	c.client.Store(s.kafka)
	defer func() {
		// Leaving the group is a courtesy that must not wait for a broker that is down.
		defer time.AfterFunc(3*time.Second, end).Stop()
		s.kafka.CloseAllowingRebalance()
	}()

	reading, stopReading := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { stopReading(s.watch(reading)) })
	err = s.read(reading, lasting)
	stopReading(nil)
	watching.Wait()
	if errors.Is(err, ledger.ErrFenced) {
		return err
	}
	if unbooked := s.drain(lasting); unbooked != nil {
		return unbooked
	}
	return cmp.Or(s.skipLosses(lasting), err)
}

// read gathers and books until ctx ends or something fails. Bookings run under lasting.
func (s *session) read(ctx, lasting context.Context) error {
	for ctx.Err() == nil {
		// A partition changes hands only when nothing of it is held here, or its next owner would be fenced.
		if len(s.fetched) == 0 && (s.rebalanceWaits.Swap(false) || s.gathering == nil && s.booking == nil) {
			if err := s.drain(lasting); err != nil {
				return err
			}
			s.kafka.AllowRebalance()
		}
		if len(s.fetched) == 0 {
			if err := s.fetch(ctx); err != nil {
				return err
			}
		}
		if err := s.awaitSchemas(ctx, lasting); err != nil {
			return err
		}
		if err := s.gather(lasting); err != nil {
			return err
		}

		g := s.gathering
		full := g != nil && (g.Rows() >= maxBatchRows || g.bytes >= maxBatchBytes)
		if len(s.booking) > 0 || full {
			if err := s.awaitBooking(); err != nil {
				return err
			}
		}
		if s.booking == nil && time.Since(s.lastAudited) >= auditPause {
			if err := s.audit(ctx); err != nil {
				return err
			}
		}
		caughtUp := len(s.fetched) == 0 && s.kafka.BufferedFetchRecords() == 0
		if g != nil && s.booking == nil && (full || caughtUp && time.Since(s.lastBooked) >= linger || time.Since(g.started) >= maxGather) {
			s.startBooking(lasting)
		}
	}
	return context.Cause(ctx)
}

// fetch takes all the records at hand, since the client asks the broker for more only once they are taken.
// It waits for some only when nothing else needs doing.
func (s *session) fetch(ctx context.Context) error {
	patience := auditPause
	if s.gathering != nil || s.booking != nil {
		patience = linger / 5
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	fetches := s.kafka.PollFetches(ctx)

	// Errors come first: the client lists a loss after the records that it has read since going back.
	var final error
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if p.Err != nil && !errors.Is(p.Err, ctx.Err()) {
			final = cmp.Or(final, s.noteFailure(p))
		}
	})
	if final != nil {
		return final
	}
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if len(p.Records) > 0 {
			s.fetched = append(s.fetched, p)
		}
	})
	return nil
}

// noteFailure returns an error if the session must end, and none of the poll's records may be booked.
// Otherwise the failure is one partition's, which the client tries again.
func (s *session) noteFailure(p kgo.FetchTopicPartition) error {
	id := partitions.ID{Topic: p.Topic, Partition: p.Partition}
	switch lost, isLoss := lossOf(p); {
	case isLoss:
		s.losses[id] = lost
		fallthrough
	case errors.Is(p.Err, kerr.OffsetOutOfRange) || errors.Is(p.Err, kerr.UnknownTopicID):
		return fmt.Errorf("%w: %s: %w", errStartAgain, id, p.Err)
	case p.Topic == "":
		return fmt.Errorf("group %s: %w", s.Group, p.Err)
	case p.Partition >= 0: // watch finds what is wrong with a whole topic
		s.noteFailed(id, partitions.Unreadable(id, p.Err))
	}
	return nil
}

// noteFailed leaves a partition's failure for watch to report.
func (s *session) noteFailed(id partitions.ID, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failed[id] = fetchFailure{err, time.Now()}
}

// awaitSchemas waits until the registry has answered for the records that are gathered next.
// What was gathered before them is booked first.
func (s *session) awaitSchemas(ctx, lasting context.Context) error {
	if len(s.fetched) == 0 {
		return nil
	}
	next := s.fetched[0].Records
	fetch := func(ctx context.Context) error {
		return s.Decoder.FetchSchemas(ctx, next[:min(len(next), gatherRecords)])
	}
	if fetch(ctx) == nil {
		return nil
	}
	if err := s.drain(lasting); err != nil {
		return err
	}
	if ops.Retry(ctx, "fetch schemas", fetch) != nil {
		return context.Cause(ctx)
	}
	return nil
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
	id := partitions.ID{Topic: p.Topic, Partition: p.Partition}
	s.mu.Lock()
	from := s.positions[id]
	s.mu.Unlock()
	if records[0].Offset < from.Next {
		return fmt.Errorf("%s was fetched from offset %d, but is booked up to %d", id, records[0].Offset, from.Next)
	}

	if s.gathering == nil {
		s.gathering = s.newGathering()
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
	g, done := s.gathering, make(chan error, 1)
	s.gathering, s.booking, s.lastBooked = nil, done, time.Now()
	marks := map[string]map[int32]kgo.EpochOffset{}
	for id, move := range g.moves {
		if marks[id.Topic] == nil {
			marks[id.Topic] = map[int32]kgo.EpochOffset{}
		}
		marks[id.Topic][id.Partition] = kgo.EpochOffset{Epoch: move.To.LeaderEpoch, Offset: move.To.Next}
	}
	go func() {
		err := s.bookRecords(ctx, g)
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
