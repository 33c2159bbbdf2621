package health

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/partitions"
)

const (
	// harmlessAge is the age below which a record is never reported. By default Kafka may compact records of any age,
	// but it leaves alone the log segment that is being written.
	harmlessAge = time.Minute
	// catchUpTime is what a consumer gets to book records that only look old, because their producer backdates them.
	catchUpTime = time.Second
)

// checkCompaction finds the topics in which a record that is not booked is old enough to be compacted.
func (c Checker) checkCompaction(ctx context.Context, part *Kafka, behind map[string][]partitions.Log) {
	if len(behind) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, c.Timeout*2/3)
	defer cancel()
	cluster := partitions.Cluster{Kafka: c.Kafka, Timeout: c.Timeout / 3}
	firstYoung := map[partitions.ID]int64{} // the records before this offset are old enough
	for _, topic := range slices.Sorted(maps.Keys(behind)) {
		compacted, minAge, err := c.compaction(ctx, topic)
		if err != nil {
			part.CompactionUnknown = append(part.CompactionUnknown, topic)
		} else if compacted {
			offsets := cluster.FirstSince(ctx, behind[topic], time.Now().Add(-max(minAge, harmlessAge)))
			for _, log := range behind[topic] {
				if first := offsets[log.ID]; first.Err == nil && first.At > log.Start {
					firstYoung[log.ID] = first.At
				}
			}
		}
	}
	for _, p := range part.Partitions {
		if id := (partitions.ID{Topic: p.Topic, Partition: p.Partition}); p.Position >= firstYoung[id] {
			delete(firstYoung, id)
		}
	}
	if len(firstYoung) > 0 && part.Consumers > 0 && ops.Sleep(ctx, min(catchUpTime, c.Timeout/3)) == nil {
		// If this fails there are no positions, and every topic found so far is reported.
		stored, _ := partitions.ReadStored(ctx, c.Ledger, c.Topics)
		maps.DeleteFunc(firstYoung, func(id partitions.ID, offset int64) bool { return stored.Positions[id].Next >= offset })
	}
	for id := range firstYoung {
		part.Compactable = append(part.Compactable, id.Topic)
	}
	slices.Sort(part.Compactable)
	part.Compactable = slices.Compact(part.Compactable)
}

// compaction says whether a topic is compacted, and how old a record must be for that.
func (c Checker) compaction(ctx context.Context, topic string) (compacted bool, minAge time.Duration, err error) {
	described, err := kadm.NewClient(c.Kafka).DescribeTopicConfigs(ctx, topic)
	if err != nil {
		return false, 0, err
	}
	settings, err := described.On(topic, func(settings *kadm.ResourceConfig) error { return settings.Err })
	for _, setting := range settings.Configs {
		switch setting.Key {
		case "cleanup.policy":
			compacted = strings.Contains(setting.MaybeValue(), "compact")
		case "min.compaction.lag.ms":
			const century = 100 * 365 * 24 * time.Hour // more would overflow
			millis, _ := strconv.ParseInt(setting.MaybeValue(), 10, 64)
			minAge = time.Duration(min(millis, century.Milliseconds())) * time.Millisecond
		}
	}
	return compacted, minAge, err
}
