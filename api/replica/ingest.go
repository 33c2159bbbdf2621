package replica

import (
	"context"
	"errors"
	"fmt"

	"github.com/shelfrank/shelfrank/api/ingest"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

// IngestSettings say where posted events go, and how they are read.
type IngestSettings struct {
	IngestTopic    string            `env:"SHELFRANK_INGEST_TOPIC" placeholder:"TOPIC" group:"Ingest" help:"The topic for posted events, which must be one that the consumer reads. By default orders go to the second of --kafka-topics, and all else to the first."`
	IngestMappings map[string]string `env:"SHELFRANK_INGEST_MAPPINGS" mapsep:"," placeholder:"NAME=FILE,..." group:"Ingest" help:"Mapping files for POST /api/v1/events?mapping=NAME."`
}

func (c Config) ingest() (*ingest.API, error) {
	kafka, err := c.Kafka.Options()
	if err != nil {
		return nil, err
	}
	topics := c.Kafka.Topics
	if c.Ingest.IngestTopic != "" {
		topics = []string{c.Ingest.IngestTopic}
	}
	if len(topics) == 0 {
		return nil, errors.New("--kafka-topics must name a topic")
	}
	return ingest.New(ingest.Config{
		Ledger: c.Ledger, Namespace: string(c.Namespace), Mappings: c.Ingest.IngestMappings,
		Kafka: kafka, CatalogTopic: topics[0], OrderTopic: topics[min(1, len(topics)-1)],
	})
}

// checkTypes returns an error if a mapping gives an event type that the shop does not count.
// Only the ledger knows the shop's own signals, so it cannot be told when the files are first read.
func (s IngestSettings) checkTypes(ctx context.Context, l *ledger.Ledger) error {
	for name, path := range s.IngestMappings {
		shop, err := l.Definitions(ctx)
		if err != nil {
			return err
		}
		m, err := mapping.Load(path)
		if err == nil {
			err = m.CheckTypes(&shop.Shop)
		}
		if err != nil {
			return fmt.Errorf("--ingest-mappings: %s: %w", name, err)
		}
	}
	return nil
}
