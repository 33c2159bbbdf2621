package replica

import (
	"errors"

	"github.com/shelfrank/shelfrank/api/ingest"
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
