// Package partitions compares Kafka's logs with the positions that the ledger stores, for the consumer,
// `status` and `positions`. A failure is kept with its topic or partition, so it hides no other.
package partitions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// NoEpoch is Kafka's leader epoch for "unknown".
const NoEpoch = -1

// ErrMissing is the error of a topic or a partition that the cluster does not have.
var ErrMissing = errors.New("does not exist")

// ID names a partition.
type ID struct {
	Topic     string
	Partition int32
}

func (id ID) String() string { return fmt.Sprintf("%s/%d", id.Topic, id.Partition) }

// Log is what Kafka holds of one partition. With an Err, Start and End are unknown.
type Log struct {
	ID
	Start, End int64
	Err        error

	leader, leaderEpoch int32
}

// Topic is what Kafka holds of one topic. With an Err, it has no logs.
type Topic struct {
	Name string
	ID   string // empty on brokers that have none
	Logs []Log  // in the order of their partitions
	Err  error
}

// Log returns one partition's log, or one whose Err says why there is none.
func (t Topic) Log(partition int32) Log {
	at, found := slices.BinarySearchFunc(t.Logs, partition, func(log Log, partition int32) int { return cmp.Compare(log.Partition, partition) })
	if found {
		return t.Logs[at]
	}
	id := ID{t.Name, partition}
	return Log{ID: id, Err: cmp.Or(t.Err, fmt.Errorf("the partition %s %w", id, ErrMissing))}
}

// Cluster asks Kafka about its logs. It does without kadm, whose calls fail as a whole if one topic is denied,
// and keep trying while one leader is down.
type Cluster struct {
	Kafka   *kgo.Client
	Timeout time.Duration // for each round of requests
}

// Describe returns the topics in the order of their names. It fails only if no broker answers.
func (c Cluster) Describe(ctx context.Context, names ...string) ([]Topic, error) {
	topics, err := c.metadata(ctx, names)
	if err != nil {
		return nil, err
	}
	var logs []Log
	for _, topic := range topics {
		logs = append(logs, topic.Logs...)
	}
	listedStarts := make(chan map[ID]Offset, 1)
	go func() { listedStarts <- c.listOffsets(ctx, logs, earliest) }()
	ends, starts := c.listOffsets(ctx, logs, latest), <-listedStarts
	for _, topic := range topics {
		for i := range topic.Logs {
			log := &topic.Logs[i]
			start, end := starts[log.ID], ends[log.ID]
			log.Start, log.End, log.Err = start.At, end.At, cmp.Or(start.Err, end.Err)
		}
	}
	return topics, nil
}

func (c Cluster) metadata(ctx context.Context, names []string) ([]Topic, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	response, err := request.RequestWith(ctx, c.Kafka)
	if err != nil {
		return nil, fmt.Errorf("describe topics: %w", err)
	}
	var topics []Topic
	for _, listed := range response.Topics {
		if listed.Topic != nil {
			topics = append(topics, newTopic(listed))
		}
	}
	slices.SortFunc(topics, func(a, b Topic) int { return cmp.Compare(a.Name, b.Name) })
	return topics, nil
}

func newTopic(listed kmsg.MetadataResponseTopic) Topic {
	topic := Topic{Name: *listed.Topic}
	if err := kerr.ErrorForCode(listed.ErrorCode); errors.Is(err, kerr.UnknownTopicOrPartition) {
		topic.Err = fmt.Errorf("the topic %s %w", topic.Name, ErrMissing)
		return topic
	} else if err != nil {
		topic.Err = fmt.Errorf("the topic %s cannot be read: %w", topic.Name, err)
		return topic
	}
	if id := kadm.TopicID(listed.TopicID); id != (kadm.TopicID{}) {
		topic.ID = id.String()
	}
	for _, p := range listed.Partitions {
		log := Log{ID: ID{topic.Name, p.Partition}, leader: p.Leader, leaderEpoch: p.LeaderEpoch}
		if err := kerr.ErrorForCode(p.ErrorCode); p.Leader < 0 || errors.Is(err, kerr.LeaderNotAvailable) {
			log.Err = fmt.Errorf("the partition %s has no leader", log.ID)
		} else if err != nil {
			log.Err = Unreadable(log.ID, err)
		}
		topic.Logs = append(topic.Logs, log)
	}
	slices.SortFunc(topic.Logs, func(a, b Log) int { return cmp.Compare(a.Partition, b.Partition) })
	return topic
}

// Unreadable names the partition in one of Kafka's errors.
func Unreadable(id ID, err error) error {
	return fmt.Errorf("the partition %s cannot be read: %w", id, err)
}
