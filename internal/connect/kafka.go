package connect

import (
	"cmp"
	"errors"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Kafka are the settings for Kafka.
type Kafka struct {
	Brokers     []string `name:"brokers" env:"BROKERS" default:"localhost:9092" help:"Kafka brokers, separated by commas."`
	Topics      []string `name:"topics" env:"TOPICS" default:"catalog-events,order-events" help:"Topics that carry events. Any event type may arrive on any of them."`
	Compression string   `name:"compression" env:"COMPRESSION" enum:"none,gzip,snappy,lz4,zstd" default:"snappy" help:"How events that were posted over HTTP are compressed in Kafka: none, gzip, snappy, lz4 or zstd. Azure Event Hubs needs none."`
	BatchBytes  int32    `name:"batch-bytes" env:"BATCH_BYTES" default:"1000000" help:"The most bytes in a Kafka batch of events that were posted over HTTP, before compression. Keep it within the topic's max.message.bytes: a batch that the broker refuses is split, which is slower."`
	SASL        string   `name:"sasl" env:"SASL" enum:"none,plain,scram-sha-256,scram-sha-512,oauthbearer,aws-msk-iam" default:"none" help:"SASL mechanism: none, plain, scram-sha-256, scram-sha-512, oauthbearer or aws-msk-iam."`
	User        string   `name:"user" env:"USER" help:"SASL user, or the OAuth client id."`
	Password    string   `name:"password" env:"PASSWORD" help:"SASL password, or the OAuth client secret."`
	OAuth       OAuth    `embed:""`
	TLS         `embed:""`
}

var codecs = map[string]kgo.CompressionCodec{
	"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
	"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
}

// Options returns what every Kafka client needs to reach the brokers, and to write to them.
func (k Kafka) Options() ([]kgo.Opt, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(k.Brokers...), kgo.ClientID("shelfrank"),
		kgo.ProducerBatchCompression(codecs[cmp.Or(k.Compression, "snappy")], kgo.NoCompression()),
	}
	if k.BatchBytes != 0 {
		if k.BatchBytes < 512 || k.BatchBytes > 64<<20 {
			return nil, errors.New("--kafka-batch-bytes must be from 512 to 67108864")
		}
		options = append(options, kgo.ProducerBatchMaxBytes(k.BatchBytes))
	}
	k.TLS.TLS = k.TLS.TLS || k.SASL == "aws-msk-iam" // MSK offers IAM over TLS only
	secure, err := k.config()
	if err != nil {
		return nil, err
	}
	if secure != nil {
		options = append(options, kgo.DialTLSConfig(secure))
	}
	mechanism, err := k.mechanism()
	if err != nil {
		return nil, err
	}
	if mechanism != nil {
		options = append(options, kgo.SASL(mechanism))
	}
	return options, nil
}
