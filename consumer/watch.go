package consumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/partitions"
)

// retryTime is the longest that the client waits before it repeats a failed fetch, with some to spare.
const retryTime = 8 * time.Second

// watch reports the topics and partitions that cannot be booked, and returns when the session must start again.
// It runs beside the reading, which a silent broker would otherwise hold up.
func (s *session) watch(ctx context.Context) error {
	var known []string
	for ops.Sleep(ctx, checkInterval) == nil {
		stored, storedErr := s.readStored(ctx)
		topics, topicsErr := s.cluster.Describe(ctx, s.Topics...)
		var problems []string
		for _, topic := range topics {
			failures, outdated := s.checkTopic(topic, storedErr == nil && stored.Replaced(topic) == nil)
			if outdated != nil {
				return outdated
			}
			for _, problem := range append(stored.Problems(topic), failures...) {
				problems = append(problems, problem.Error())
			}
		}
		for _, problem := range problems {
			if !slices.Contains(known, problem) && ctx.Err() == nil {
				slog.WarnContext(ctx, "part of Kafka is not being booked", "cause", problem)
			}
		}
		known = problems

		// Until it has joined the group, the session has not shown that an earlier failure is over.
		err := cmp.Or(storedErr, topicsErr, summary(problems))
		if _, generation := s.kafka.GroupMetadata(); err != nil || generation >= 0 {
			trouble.Note(ctx, err)
		}
	}
	return ctx.Err()
}

// summary names the first few problems, since a broker that is down gives one for each of its partitions.
func summary(problems []string) error {
	const named = 5
	if len(problems) > named {
		return fmt.Errorf("%s; and %d more", strings.Join(problems[:named], "; "), len(problems)-named)
	} else if len(problems) > 0 {
		return errors.New(strings.Join(problems, "; "))
	}
	return nil
}

// checkTopic returns the recent failures of a topic's fetches, or the reason to start again.
func (s *session) checkTopic(topic partitions.Topic, resumable bool) (failures []error, outdated error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, log := range topic.Logs {
		position := s.positions[log.ID]
		switch failure, failed := s.failed[log.ID]; {
		case partitions.InOtherTopic(position, topic):
			return nil, fmt.Errorf("%w: the topic %s has a new id", errStartAgain, topic.Name)
		case log.Err != nil || !resumable:
		case failed && time.Since(failure.at) < retryTime:
			failures = append(failures, failure.err)
		case s.waiting[log.ID]:
			return nil, fmt.Errorf("%w: %s can be read", errStartAgain, log.ID)
		case failed && log.End > position.Next:
			// After some errors the client drops a partition until the next rebalance.
			return nil, fmt.Errorf("%w: no record has come since %w", errStartAgain, failure.err)
		}
	}
	return failures, nil
}
