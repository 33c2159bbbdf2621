package records

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

// sampleTimeout is how long a sample waits for each answer of the brokers.
const sampleTimeout = 10 * time.Second

// Sample returns the newest records of a topic, the oldest first. It joins no group and commits nothing.
func Sample(ctx context.Context, kafka []kgo.Opt, topic string, count int) ([]*kgo.Record, error) {
	client, err := kgo.NewClient(append(slices.Clip(kafka), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())...)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	ends, err := seekSample(ctx, client, topic, count)
	if err != nil {
		return nil, fmt.Errorf("find the ends of the topic %s: %w", topic, err)
	}
	var sample []*kgo.Record
	for len(ends) > 0 {
		polling, cancel := context.WithTimeout(ctx, sampleTimeout)
		fetches := client.PollFetches(polling)
		cancel()
		if err := fetches.Err(); errors.Is(err, context.DeadlineExceeded) && len(sample) > 0 {
			break // compaction may have removed the last records of a partition
		} else if err != nil {
			return nil, fmt.Errorf("read the topic %s: %w", topic, err)
		}
		for record := range fetches.RecordsAll() {
			if record.Offset < ends[record.Partition] && !record.Attrs.IsControl() {
				sample = append(sample, record)
			}
			if record.Offset+1 >= ends[record.Partition] {
				delete(ends, record.Partition)
			}
		}
	}
	slices.SortStableFunc(sample, func(a, b *kgo.Record) int { return a.Timestamp.Compare(b.Timestamp) })
	return sample[max(len(sample)-count, 0):], nil
}

// seekSample starts the client near the end of each partition that has records, and returns those ends.
func seekSample(ctx context.Context, client *kgo.Client, topic string, count int) (map[int32]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, sampleTimeout)
	defer cancel()
	admin := kadm.NewClient(client)
	starts, err := admin.ListStartOffsets(ctx, topic)
	if err := cmp.Or(err, starts.Error()); err != nil {
		return nil, err
	}
	stable, err := admin.ListCommittedOffsets(ctx, topic)
	if err := cmp.Or(err, stable.Error()); err != nil {
		return nil, err
	}
	ends, from := map[int32]int64{}, map[int32]kgo.Offset{}
	for partition, end := range stable[topic] {
		if start := starts[topic][partition].Offset; start < end.Offset {
			// Every other offset may be a transaction's marker.
			ends[partition], from[partition] = end.Offset, kgo.NewOffset().At(max(start, end.Offset-2*int64(count)))
		}
	}
	client.AddConsumePartitions(map[string]map[int32]kgo.Offset{topic: from})
	return ends, nil
}

// Try returns what the consumer would make of a record, without a ledger. A record that gives nothing is skipped.
func (d Decoder) Try(ctx context.Context, rules *event.Rules, record *kgo.Record) ([]event.Event, []ledger.DeadLetter, error) {
	var out decoded
	d.Namespace, _ = lastHeader(record, mapping.ShopHeader)
	check := func(_ context.Context, draft *event.Draft, arrived time.Time) (event.Event, error) {
		return rules.Check(draft, arrived)
	}
	err := d.read(ctx, check, []*kgo.Record{record}, &out)
	return out.events, out.letters, err
}
