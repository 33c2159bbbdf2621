package feeds

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/connect"
)

// kafkaTopic writes a record for each value, keyed by the product's id, so that the topic can be compacted.
type kafkaTopic struct {
	client *kgo.Client
	feed   Feed
}

// openKafka returns a destination that is closed when ctx ends. Only that stops a write that a broker does not answer.
func openKafka(ctx context.Context, f Feed, settings connect.Kafka) (destination, error) {
	if slices.Contains(settings.Topics, f.Topic) {
		return nil, fmt.Errorf("the topic %s carries the shop's events; give the feed one of its own", f.Topic)
	}
	options, err := settings.Options()
	if err != nil {
		return nil, err
	}
	client, err := kgo.NewClient(append(options, kgo.DefaultProduceTopic(f.Topic), kgo.RecordDeliveryTimeout(30*time.Second))...)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, client.Close)
	return kafkaTopic{client, f}, nil
}

func (kafkaTopic) batchSize() int { return 10_000 }

func (k kafkaTopic) send(ctx context.Context, batch []productValue) (receipt, error) {
	records := make([]*kgo.Record, len(batch))
	for i, v := range batch {
		records[i] = kgo.KeySliceRecord([]byte(v.id), asJSON(struct {
			Feed      string      `json:"feed"`
			List      string      `json:"list"`
			ProductID string      `json:"productId"`
			Value     json.Number `json:"value"`
		}{k.feed.Name, k.feed.List, v.id, k.feed.jsonValue(v.value)}))
	}
	switch err := k.client.ProduceSync(ctx, records...).FirstErr(); {
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		return receipt{}, fmt.Errorf("the topic %s does not exist: create it", k.feed.Topic)
	case err != nil:
		return receipt{}, fmt.Errorf("write to the topic %s: %w", k.feed.Topic, err)
	}
	return receipt{}, nil
}
