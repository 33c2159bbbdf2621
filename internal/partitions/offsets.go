package partitions

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Kafka's timestamps for the two ends of a log.
const (
	latest   = -1
	earliest = -2
)

var errNoAnswer = errors.New("its leader does not answer")

// Offset is a place in a log, or the reason why it is unknown.
type Offset struct {
	At  int64
	Err error
}

// FirstSince finds each log's first record whose timestamp is not before since, or else its end.
func (c Cluster) FirstSince(ctx context.Context, logs []Log, since time.Time) map[ID]Offset {
	offsets := c.listOffsets(ctx, logs, max(since.UnixMilli(), 0))
	for _, log := range logs {
		if found := offsets[log.ID]; found.Err == nil && (found.At < 0 || found.At > log.End) {
			offsets[log.ID] = Offset{At: log.End}
		}
	}
	return offsets
}

// listOffsets asks all leaders at once, and has an entry for every log.
func (c Cluster) listOffsets(ctx context.Context, logs []Log, timestamp int64) map[ID]Offset {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	offsets, byLeader := map[ID]Offset{}, map[int32][]Log{}
	for _, log := range logs {
		offsets[log.ID] = Offset{Err: cmp.Or(log.Err, Unreadable(log.ID, errNoAnswer))} // until an answer takes its place
		if log.Err == nil {
			byLeader[log.leader] = append(byLeader[log.leader], log)
		}
	}
	answers := make(chan map[ID]Offset, len(byLeader))
	for leader, led := range byLeader {
		go func() { answers <- c.askLeader(ctx, leader, led, timestamp) }()
	}
	for range byLeader {
		select {
		case answer := <-answers:
			maps.Copy(offsets, answer)
		case <-ctx.Done(): // a request that is queued behind another outlasts its context
		}
	}
	return offsets
}

func (c Cluster) askLeader(ctx context.Context, leader int32, logs []Log, timestamp int64) map[ID]Offset {
	byTopic := map[string][]kmsg.ListOffsetsRequestTopicPartition{}
	for _, log := range logs {
		p := kmsg.NewListOffsetsRequestTopicPartition()
		// With the epoch, a deposed leader refuses to answer. Its shorter log would look like a loss.
		p.Partition, p.CurrentLeaderEpoch, p.Timestamp = log.Partition, log.leaderEpoch, timestamp
		byTopic[log.Topic] = append(byTopic[log.Topic], p)
	}
	request := kmsg.NewPtrListOffsetsRequest()
	for topic, asked := range byTopic {
		request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: topic, Partitions: asked})
	}
	offsets := map[ID]Offset{}
	response, err := request.RequestWith(ctx, c.Kafka.Broker(int(leader)))
	if err != nil {
		for _, log := range logs {
			offsets[log.ID] = Offset{Err: Unreadable(log.ID, err)}
		}
		return offsets
	}
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			id := ID{topic.Topic, p.Partition}
			if offsets[id] = (Offset{At: p.Offset}); p.ErrorCode != 0 {
				offsets[id] = Offset{Err: Unreadable(id, kerr.ErrorForCode(p.ErrorCode))}
			}
		}
	}
	return offsets
}

// EpochEnd returns the offset up to which a log still holds what was written until a leader epoch, or -1 if
// the broker does not know.
func (c Cluster) EpochEnd(ctx context.Context, id ID, epoch int32) (int64, error) {
	if epoch == NoEpoch {
		return -1, nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	var request kadm.OffsetForLeaderEpochRequest
	request.Add(id.Topic, id.Partition, epoch)
	ends, err := kadm.NewClient(c.Kafka).OffsetForLeaderEpoch(ctx, request)
	end, answered := ends[id.Topic][id.Partition]
	if err = errors.Join(err, end.Err); err != nil {
		return -1, Unreadable(id, err)
	} else if !answered {
		return -1, nil
	}
	return end.EndOffset, nil
}
