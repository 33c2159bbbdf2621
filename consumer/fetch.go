package consumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/partitions"
)

// fetchFailure is the last error of a partition's fetches.
type fetchFailure struct {
	err error
	at  time.Time
}

func fetchedFrom(p kgo.FetchTopicPartition) partitions.ID {
	return partitions.ID{Topic: p.Topic, Partition: p.Partition}
}

// fetch takes all the records at hand, since the client asks the broker for more only once they are taken.
// It waits for some only when nothing else needs doing.
func (s *session) fetch(ctx context.Context) error {
	timeout := checkInterval
	if s.gathering != nil || s.booking != nil {
		timeout = linger / 5
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	fetches := s.kafka.PollFetches(ctx)

	// Errors come first: the client lists a loss after the records that it has read since going back.
	var fatal error
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if p.Err != nil && !errors.Is(p.Err, ctx.Err()) {
			fatal = cmp.Or(fatal, s.handleFetchError(p))
		}
	})
	if fatal != nil {
		return fatal
	}
	fetches.EachPartition(func(p kgo.FetchTopicPartition) {
		if len(p.Records) > 0 {
			s.fetched = append(s.fetched, p)
		}
	})
	return nil
}

// handleFetchError returns an error if the session must end, and none of the poll's records may be booked.
// Otherwise the failure is one partition's, which the client tries again.
func (s *session) handleFetchError(p kgo.FetchTopicPartition) error {
	id := fetchedFrom(p)
	switch lost, isLoss := lossOf(p); {
	case isLoss:
		s.losses[id] = lost
		fallthrough
	case errors.Is(p.Err, kerr.OffsetOutOfRange) || errors.Is(p.Err, kerr.UnknownTopicID):
		return fmt.Errorf("%w: %s: %w", errStartAgain, id, p.Err)
	case p.Topic == "":
		return fmt.Errorf("group %s: %w", s.Group, p.Err)
	case p.Partition >= 0: // watch finds what is wrong with a whole topic
		s.noteFailure(id, partitions.Unreadable(id, p.Err))
	}
	return nil
}

// noteFailure leaves a partition's failure for watch to report.
func (s *session) noteFailure(id partitions.ID, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failed[id] = fetchFailure{err, time.Now()}
}

// awaitSchemas waits until the registry has answered for the records that are gathered next.
// What was gathered before them is booked first.
func (s *session) awaitSchemas(ctx, bookingCtx context.Context) error {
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
	if err := s.drain(bookingCtx); err != nil {
		return err
	}
	if ops.Retry(ctx, "fetch schemas", fetch) != nil {
		return context.Cause(ctx)
	}
	return nil
}
