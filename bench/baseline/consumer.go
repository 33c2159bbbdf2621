// Package baseline holds the usual ways to do what shelfrank does, each written to be fast. They run on the
// same servers with the same durability, and are spared shelfrank's other duties: hours, dead letters,
// stored positions, unlikes, and the rules for repeated likes, orders and files.
package baseline

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/goccy/go-json"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/rig"
)

// SetBasedName names SetBased in a table.
const SetBasedName = "one set-based upsert for 50,000 events"

const batchSize = 50_000

// count is what one event, or one line of an order, adds.
type count struct {
	eventID string
	line    int
	productDay
	board.Counts
	amount float64
}

type productDay struct {
	day     int32 // since 1970
	product string
}

// Join starts to join a consumer group.
func Join(broker, group string, topic *rig.Topic) (*kgo.Client, error) {
	return kgo.NewClient(kgo.SeedBrokers(broker), kgo.ConsumerGroup(group), kgo.ConsumeTopics(topic.Name),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.AutoCommitMarks())
}

// SetBased counts a topic's events in daily and lifetime rows, and in a sorted set for each day. It stores a row for
// each id in the transaction that counts it, decodes the next batch meanwhile, and returns once that many are in the store.
func SetBased(ctx context.Context, store *rig.Store, kafka *kgo.Client, events int) error {
	writing, ctx := errgroup.WithContext(ctx)
	writing.SetLimit(1)
	for left := events; left > 0; left -= batchSize {
		batch, last, err := read(ctx, kafka, min(left, batchSize))
		if err != nil {
			return errors.Join(writing.Wait(), err)
		}
		writing.Go(func() error {
			if err := write(ctx, store, batch); err != nil {
				return err
			}
			kafka.MarkCommitRecords(last...)
			return nil
		})
	}
	return writing.Wait()
}

// read returns a batch, and the records up to which it reaches.
func read(ctx context.Context, kafka *kgo.Client, size int) (batch []count, last []*kgo.Record, err error) {
	batch = make([]count, 0, size+size/8)
	for size > 0 {
		fetches := kafka.PollRecords(ctx, size)
		if err := fetches.Err(); err != nil {
			return nil, nil, err
		}
		for records := fetches.RecordIter(); !records.Done(); {
			if batch, err = decode(batch, records.Next().Value); err != nil {
				return nil, nil, err
			}
			size--
		}
		fetches.EachPartition(func(p kgo.FetchTopicPartition) { last = append(last, p.Records[max(0, len(p.Records)-1):]...) })
	}
	return batch, last, nil
}

func decode(batch []count, text []byte) ([]count, error) {
	var e struct {
		EventID    string    `json:"eventId"`
		EventType  string    `json:"eventType"`
		ProductID  string    `json:"productId"`
		OccurredAt time.Time `json:"occurredAt"`
		Payload    struct {
			Items []struct {
				ProductID   string  `json:"productId"`
				FinalAmount float64 `json:"finalAmount"`
			} `json:"items"`
		} `json:"payload"`
	}
	if err := json.Unmarshal(text, &e); err != nil {
		return nil, err
	}
	c := count{eventID: e.EventID, productDay: productDay{dayOf(e.OccurredAt), e.ProductID}}
	switch e.EventType {
	case "PRODUCT_VIEWED":
		c.Views = 1
		return append(batch, c), nil
	case "PRODUCT_LIKED":
		c.Likes = 1
		return append(batch, c), nil
	}
	for line, item := range e.Payload.Items {
		c.line, c.product, c.amount = line, item.ProductID, item.FinalAmount
		c.Orders, c.Logs = 1, int64(math.Round(math.Log10(c.amount+1)*1e6))
		batch = append(batch, c)
	}
	return batch, nil
}

func dayOf(t time.Time) int32 { return int32(t.Unix() / 86_400) }
