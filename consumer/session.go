package consumer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
)

const (
	gatherRecords = 5000
	// linger is the least time between bookings, so that steady traffic is not booked one event at a time.
	linger = 25 * time.Millisecond
	// Under a backlog a batch grows, since a larger one folds better, until it reaches one of these.
	maxGather     = 200 * time.Millisecond
	maxBatchRows  = 20_000
	maxBatchBytes = 32 << 20
	// drainTime is how long booking may go on after SIGTERM.
	drainTime = 10 * time.Second
	// auditPause is how soon a restored ledger is noticed on a partition that gets no records.
	auditPause = 2 * time.Second
)

// session is one membership of the group. It decodes the next batch while the last one is booked.
type session struct {
	*Consumer
	kafka *kgo.Client

	mu        sync.Mutex
	positions map[partition]ledger.Position // as they will be stored once all that was gathered is booked

	rebalanceWaits atomic.Bool
	fetched        []kgo.FetchTopicPartition // not yet decoded
	gathering      *gathering
	booking        chan error // of the batch under way; nil without one
	lastBooked     time.Time
	lastAudited    time.Time
}

type partition struct {
	topic  string
	number int32
}

// gathering is a batch with the records that it will move the positions past.
type gathering struct {
	*ledger.Batch
	moves   map[partition]ledger.Move
	started time.Time
	bytes   int
}

func (c *Consumer) consume(ctx context.Context) error {
	lasting, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTime, end) })()

	s := &session{Consumer: c, positions: map[partition]ledger.Position{}}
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
		// The least that brokers allow by default. A needless rebalance is harmless; a dead member's partitions wait this long.
		kgo.SessionTimeout(6 * time.Second),
		kgo.HeartbeatInterval(time.Second),
		kgo.FetchMaxWait(500 * time.Millisecond),
		kgo.FetchMaxBytes(2 << 20), // compressed; two fetches are held at once
		kgo.MetadataMinAge(time.Second),
		kgo.MetadataMaxAge(30 * time.Second),
	}, c.Kafka...)...)
	if err != nil {
		return fmt.Errorf("kafka client: %w", err)
	}
	close(joined)
	c.client.Store(s.kafka)
	defer func() {
		// Leaving the group is a courtesy that must not wait for a broker that is down.
		defer time.AfterFunc(3*time.Second, end).Stop()
		s.kafka.CloseAllowingRebalance()
	}()

	err = s.read(ctx, lasting)
	if errors.Is(err, ledger.ErrFenced) {
		return err
	}
	if unbooked := s.drain(lasting); unbooked != nil {
		return unbooked
	}
	if loss, lost := errors.AsType[*kgo.ErrDataLoss](err); lost {
		return errors.Join(err, s.rewind(lasting, loss))
	}
	return err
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
			s.fetch(ctx)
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
	return ctx.Err()
}

// fetch takes all the records at hand, since the client asks the broker for more only once they are taken.
// It waits for some only when nothing else needs doing.
func (s *session) fetch(ctx context.Context) {
	patience := auditPause
	if s.gathering != nil || s.booking != nil {
		patience = linger / 5
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s.kafka.PollFetches(ctx).EachPartition(func(p kgo.FetchTopicPartition) {
		if len(p.Records) > 0 || p.Err != nil && !errors.Is(p.Err, ctx.Err()) {
			s.fetched = append(s.fetched, p)
		}
	})
}

// gather adds the next few fetched records to the batch.
func (s *session) gather(ctx context.Context) error {
	if len(s.fetched) == 0 {
		return nil
	}
	p := s.fetched[0]
	records := p.Records[:min(len(p.Records), gatherRecords)]
	if len(records) == 0 {
		return fmt.Errorf("fetch %s: %w", p.Topic, p.Err)
	}
	if s.fetched[0].Records = p.Records[len(records):]; len(records) == len(p.Records) && p.Err == nil {
		s.fetched = slices.Delete(s.fetched, 0, 1)
	}
	return s.add(ctx, partition{p.Topic, p.Partition}, records)
}

func (s *session) add(ctx context.Context, p partition, records []*kgo.Record) error {
	if s.gathering == nil {
		s.gathering = &gathering{Batch: s.Ledger.NewBatch(ledger.Kafka), moves: map[partition]ledger.Move{}, started: time.Now()}
	}
	g := s.gathering
	if err := s.Decoder.Decode(ctx, s.Ledger, records, g.Batch); err != nil {
		s.gathering = nil // it holds some of the records, and no position says which
		return err
	}
	for _, record := range records {
		g.bytes += len(record.Value)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	move, moved := g.moves[p]
	if !moved {
		move = moveFrom(s.positions[p])
	}
	last := records[len(records)-1]
	move.To.Next, move.To.LeaderEpoch = last.Offset+1, last.LeaderEpoch
	g.moves[p], s.positions[p] = move, move.To
	return nil
}

func (s *session) startBooking(ctx context.Context) {
	g, done := s.gathering, make(chan error, 1)
	s.gathering, s.booking, s.lastBooked = nil, done, time.Now()
	marks := map[string]map[int32]kgo.EpochOffset{}
	for p, move := range g.moves {
		g.Advance(move)
		if marks[p.topic] == nil {
			marks[p.topic] = map[int32]kgo.EpochOffset{}
		}
		marks[p.topic][p.number] = kgo.EpochOffset{Epoch: move.To.LeaderEpoch, Offset: move.To.Next}
	}
	go func() {
		err := s.book(ctx, g.Batch)
		if err == nil {
			s.kafka.MarkCommitOffsets(marks)
		}
		done <- err
	}()
}

// book tries until the batch is booked or fenced. Meanwhile reading stops at one more batch, which bounds memory.
func (s *session) book(ctx context.Context, batch *ledger.Batch) error {
	return ops.Retry(ctx, "book", func(ctx context.Context) error {
		_, err := s.Ledger.Book(ctx, batch)
		return err
	}, ledger.ErrFenced)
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
