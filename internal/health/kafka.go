package health

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/partitions"
)

// Kafka describes what is left to book.
type Kafka struct {
	Server
	Consumers     int         `json:"consumers"`
	Lag           int64       `json:"lag"` // of all partitions
	Partitions    []Partition `json:"partitions,omitempty"`
	MissingTopics []string    `json:"missingTopics,omitempty"`
	// Unreadable says why a topic or a partition cannot be booked. Those are left out of Partitions and Lag.
	Unreadable []string `json:"unreadable,omitempty"`
	// GroupError says why Consumers is unknown.
	GroupError string `json:"groupError,omitempty"`
	// Compactable names the compacted topics in which records have waited for so long that Kafka may drop them.
	Compactable []string `json:"compactable,omitempty"`
	// CompactionUnknown names the topics whose settings could not be read, which takes the DescribeConfigs permission.
	CompactionUnknown []string `json:"compactionUnknown,omitempty"`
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
	reading, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	stored, ledgerErr := partitions.ReadStored(reading, c.Ledger, c.Topics)

	// Twice the timeout, so that one partition's silent leader leaves time for the others.
	asking, cancel := context.WithTimeout(ctx, 2*c.Timeout)
	defer cancel()
	// In a goroutine, because the client's metadata lookups can ignore a request's deadline.
	answer := make(chan *Kafka, 1)
	go func() { answer <- c.askKafka(asking, stored, ledgerErr != nil) }()
	select {
	case part := <-answer:
		return part
	case <-asking.Done():
		return &Kafka{Server: Down(asking.Err())}
	}
}

func (c Checker) askKafka(ctx context.Context, stored partitions.Stored, estimated bool) *Kafka {
	part := &Kafka{Estimated: estimated}
	var group sync.WaitGroup
	group.Go(func() {
		if err := c.describeGroup(ctx, part, stored); err != nil {
			part.GroupError = Down(err).Error
		}
	})
	topics, err := partitions.Cluster{Kafka: c.Kafka, Timeout: c.Timeout}.Describe(ctx, c.Topics...)
	group.Wait()
	if err != nil {
		return &Kafka{Server: Down(err)}
	}

	behind := map[string][]partitions.Log{}
	for _, topic := range topics {
		if errors.Is(topic.Err, partitions.ErrMissing) {
			part.MissingTopics = append(part.MissingTopics, topic.Name)
			continue
		}
		for _, problem := range stored.Problems(topic) {
			part.Unreadable = append(part.Unreadable, problem.Error())
		}
		if stored.Replaced(topic) != nil || estimated && part.GroupError != "" {
			continue
		}
		for _, log := range topic.Logs {
			if log.Err != nil {
				continue
			}
			position := max(log.Start, stored.Positions[log.ID].Next)
			lag := max(log.End-position, 0)
			part.Partitions = append(part.Partitions, Partition{log.Topic, log.Partition, position, log.End, lag})
			part.Lag += lag
			if lag > 0 && !estimated {
				behind[topic.Name] = append(behind[topic.Name], log)
			}
		}
	}
	c.checkCompaction(ctx, part, behind)
	return part
}

// describeGroup counts the consumers. Where the ledger could not be read, it fills stored with the group's offsets.
func (c Checker) describeGroup(ctx context.Context, part *Kafka, stored partitions.Stored) error {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	admin := kadm.NewClient(c.Kafka)
	groups, err := admin.DescribeGroups(ctx, c.Group)
	if err := cmp.Or(err, groups.Error()); err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return err
	}
	part.Consumers = len(groups[c.Group].Members)
	if !part.Estimated {
		return nil
	}
	committed, err := admin.FetchOffsets(ctx, c.Group)
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return err
	}
	committed.Each(func(o kadm.OffsetResponse) {
		stored.Positions[partitions.ID{Topic: o.Topic, Partition: o.Partition}] = ledger.Position{Next: o.At}
	})
	return nil
}

func (k Kafka) addProblems(p *problems, limits Limits) {
	p.addIf(!k.Up(), "Kafka: %s", k.Error)
	p.addIf(k.GroupError != "", "the consumer group cannot be described: %s", k.GroupError)
	p.addIf(k.Up() && k.GroupError == "" && k.Consumers == 0, "no consumer is running")
	p.addIf(k.Lag > limits.Lag, "%d records wait to be booked", k.Lag)
	for _, topic := range k.MissingTopics {
		p.add("the topic %s does not exist", topic)
	}
	*p = append(*p, k.Unreadable...)
	for _, topic := range k.Compactable {
		p.add("the topic %s is compacted and its consumer is behind: Kafka may drop events that share a key before they are booked; "+
			"raise its min.compaction.lag.ms, or set its cleanup.policy to delete", topic)
	}
}
