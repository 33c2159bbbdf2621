// Package baseline holds the usual ways to do what shelfrank does, each written to be fast. They run on the
// same servers with the same durability, and are spared shelfrank's other duties: hours, dead letters,
// stored positions, and the rules for repeated likes, orders and files.
package baseline

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/goccy/go-json"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/rig"
)

// Consumer counts a topic's events in daily and lifetime rows, and in a sorted set for each day.
// It decodes the next batch while it writes the last.
type Consumer struct {
	Name      string
	BatchSize int
	// ByProduct gives each product of a batch a transaction. Otherwise the batch has one.
	ByProduct bool
}

// The consumers.
var (
	PerProduct = Consumer{Name: "batches of 3,000, a transaction for each product", BatchSize: 3000, ByProduct: true}
	SetBased   = Consumer{Name: "batches of 50,000, one set-based upsert", BatchSize: 50_000}
)

// count is what one event adds.
type count struct {
	eventID string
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

// Run returns once that many events are in the store.
func (c Consumer) Run(ctx context.Context, store *rig.Store, kafka *kgo.Client, events int) error {
	writing, ctx := errgroup.WithContext(ctx)
	writing.SetLimit(1)
	for left := events; left > 0; left -= c.BatchSize {
		batch, last, err := read(ctx, kafka, min(left, c.BatchSize))
		if err != nil {
			return errors.Join(writing.Wait(), err)
		}
		writing.Go(func() error {
			if err := c.write(ctx, store, batch); err != nil {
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
	batch = make([]count, 0, size)
	for len(batch) < size {
		fetches := kafka.PollRecords(ctx, size-len(batch))
		if err := fetches.Err(); err != nil {
			return nil, nil, err
		}
		for records := fetches.RecordIter(); !records.Done(); {
			decoded, err := decode(records.Next().Value)
			if err != nil {
				return nil, nil, err
			}
			batch = append(batch, decoded)
		}
		fetches.EachPartition(func(p kgo.FetchTopicPartition) { last = append(last, p.Records[max(0, len(p.Records)-1):]...) })
	}
	return batch, last, nil
}

func decode(text []byte) (count, error) {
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
		return count{}, err
	}
	c := count{eventID: e.EventID, productDay: productDay{dayOf(e.OccurredAt), e.ProductID}}
	switch {
	case e.EventType == "PRODUCT_VIEWED":
		c.Views = 1
	case e.EventType == "PRODUCT_LIKED":
		c.Likes = 1
	case e.EventType == "ORDER_CREATED" && len(e.Payload.Items) == 1:
		c.product, c.amount = e.Payload.Items[0].ProductID, e.Payload.Items[0].FinalAmount
		c.Orders, c.Logs = 1, int64(math.Round(math.Log10(c.amount+1)*1e6))
	default:
		return c, fmt.Errorf("cannot count %s", text)
	}
	return c, nil
}

func dayOf(t time.Time) int32 { return int32(t.Unix() / 86_400) }
