package consumer

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/partitions"
)

// commitTrouble expires by itself, since a member that has lost its partitions makes no commit that could clear it.
var commitTrouble = ops.RequestTrouble("commit group offsets")

// noteCommit reports how a commit of the group's offsets went. The client repeats one that failed.
func noteCommit(client *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, err error) {
	if err == nil {
		err = firstRefusal(response)
	}
	switch {
	case err == nil:
		commitTrouble.Note(client.Context(), nil)
	case errors.Is(err, context.Canceled), errors.Is(err, kerr.RebalanceInProgress),
		errors.Is(err, kerr.IllegalGeneration), errors.Is(err, kerr.UnknownMemberID):
		// The partitions are changing hands, which is no failure.
	default:
		commitTrouble.Note(client.Context(), fmt.Errorf("booking goes on, but lag tools show too much lag: %w", err))
	}
}

func firstRefusal(response *kmsg.OffsetCommitResponse) error {
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
				return fmt.Errorf("%s: %w", partitions.ID{Topic: topic.Topic, Partition: p.Partition}, err)
			}
		}
	}
	return nil
}
