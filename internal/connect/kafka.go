package connect

import (
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

// Kafka are the settings for Kafka.
type Kafka struct {
	Brokers  []string `name:"brokers" env:"BROKERS" default:"localhost:9092" help:"Kafka brokers, separated by commas."`
	Topics   []string `name:"topics" env:"TOPICS" default:"catalog-events,order-events" help:"Topics that carry events. Any type may arrive on any of them."`
	SASL     string   `name:"sasl" env:"SASL" enum:"none,plain,scram-sha-256,scram-sha-512" default:"none" help:"SASL mechanism: none, plain, scram-sha-256 or scram-sha-512."`
	User     string   `name:"user" env:"USER" help:"SASL user."`
	Password string   `name:"password" env:"PASSWORD" help:"SASL password."`
	TLS      `embed:""`
}

// Options returns what every Kafka client needs to reach the brokers.
func (k Kafka) Options() ([]kgo.Opt, error) {
	options := []kgo.Opt{kgo.SeedBrokers(k.Brokers...), kgo.ClientID("shelfrank")}
	secure, err := k.config()
	if err != nil {
		return nil, err
	}
	if secure != nil {
		options = append(options, kgo.DialTLSConfig(secure))
	}
	switch user := (scram.Auth{User: k.User, Pass: k.Password}); k.SASL {
	case "plain":
		options = append(options, kgo.SASL(plain.Auth{User: k.User, Pass: k.Password}.AsMechanism()))
	case "scram-sha-256":
		options = append(options, kgo.SASL(user.AsSha256Mechanism()))
	case "scram-sha-512":
		options = append(options, kgo.SASL(user.AsSha512Mechanism()))
	}
	return options, nil
}
