package health

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// Kafka describes what is left to book.
type Kafka struct {
	Server
	Consumers     int         `json:"consumers"`
	Lag           int64       `json:"lag"` // of all partitions
	Partitions    []Partition `json:"partitions,omitempty"`
	MissingTopics []string    `json:"missingTopics,omitempty"`
	// Estimated means that the ledger could not be read. The positions are then the
	// group's offsets, which trail the ledger's by about a second.
	Estimated bool `json:"estimated,omitempty"`
}

// Partition compares the end of a log with the position up to which it is booked.
type Partition struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Position  int64  `json:"position"`
	End       int64  `json:"end"`
	Lag       int64  `json:"lag"`
}

func (c Checker) kafka(ctx context.Context) *Kafka {
	reading, cancel := context.WithTimeout(ctx, c.Patience)
	defer cancel()
	stored, unread := c.Ledger.Positions(reading, c.Topics...)

	asking, cancel := context.WithTimeout(ctx, c.Patience)
	defer cancel()
	// The client's shared lookups can outlast the context of a request.
	answer := make(chan *Kafka, 1)
	go func() {
		part := &Kafka{Estimated: unread != nil}
		if err := c.measureLag(asking, part, stored); err != nil {
			part = &Kafka{Server: Down(err)}
		}
		answer <- part
	}()
	select {
	case part := <-answer:
		return part
	case <-asking.Done():
		return &Kafka{Server: Down(asking.Err())}
	}
}

func (c Checker) measureLag(ctx context.Context, part *Kafka, stored []ledger.Position) error {
	admin := kadm.NewClient(c.Kafka)
	details, err := admin.ListTopics(ctx, c.Topics...)
	if err != nil {
		return err
	}
	var topics []string
	for _, topic := range details.Sorted() {
		switch {
		case errors.Is(topic.Err, kerr.UnknownTopicOrPartition):
			part.MissingTopics = append(part.MissingTopics, topic.Topic)
		case topic.Err != nil:
			return topic.Err
		default:
			topics = append(topics, topic.Topic)
		}
	}
	groups, err := admin.DescribeGroups(ctx, c.Group)
	if err := cmp.Or(err, groups.Error()); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return err
	}
	if part.Consumers = len(groups[c.Group].Members); len(topics) == 0 {
		return nil
	}

	if part.Estimated {
		committed, err := admin.FetchOffsets(ctx, c.Group)
		if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
			return err
		}
		committed.Each(func(o kadm.OffsetResponse) {
			stored = append(stored, ledger.Position{Stream: o.Topic, Partition: o.Partition, Next: o.At})
		})
	}
	starts, startErr := admin.ListStartOffsets(ctx, topics...)
	ends, endErr := admin.ListEndOffsets(ctx, topics...)
	if err := cmp.Or(startErr, endErr, starts.Error(), ends.Error()); err != nil {
		return err
	}
	for _, end := range ends.Offsets().Sorted() {
		position := starts[end.Topic][end.Partition].Offset
		// A position in a topic that has since been made again says nothing of this one.
		if at := slices.IndexFunc(stored, func(p ledger.Position) bool {
			return p.Stream == end.Topic && p.Partition == end.Partition && (p.StreamID == "" || p.StreamID == details[end.Topic].ID.String())
		}); at >= 0 {
			position = max(position, stored[at].Next)
		}
		lag := max(end.At-position, 0)
		part.Partitions, part.Lag = append(part.Partitions, Partition{end.Topic, end.Partition, position, end.At, lag}), part.Lag+lag
	}
	return nil
}

func (k Kafka) judge(p *problems, limits Limits) {
	p.addIf(!k.Up(), "Kafka: %s", k.Error)
	p.addIf(k.Up() && k.Consumers == 0, "no consumer is running")
	p.addIf(k.Lag > limits.Lag, "%d records wait to be booked", k.Lag)
	for _, topic := range k.MissingTopics {
		p.addIf(true, "the topic %s does not exist", topic)
	}
}
