// Package feeds keeps lists somewhere else: in a search index, on a Kafka topic, or behind a webhook.
//
// A sync takes the feed's lease, works out what the destination should have, and sends what differs from the record
// of what it has. That record is in PostgreSQL, so any sync can go on from wherever another has stopped.
package feeds

import (
	"fmt"
	"net/url"
	"time"
)

// Kind is a kind of destination.
type Kind string

// The kinds.
const (
	Meilisearch Kind = "meilisearch"
	OpenSearch  Kind = "opensearch"
	Kafka       Kind = "kafka"
	Webhook     Kind = "webhook"
)

// Feed says which list is kept where. It holds no secret.
type Feed struct {
	Name     string   `json:"name"`
	List     string   `json:"list"`
	Segments []string `json:"segments,omitempty"` // as in "market:de"
	// Apart gives each variant a value of its own, and not its parent's.
	Apart bool `json:"variantsApart,omitempty"`
	// Exact sends a product's points, and not a coarse value.
	Exact        bool `json:"exact,omitempty"`
	EverySeconds int  `json:"everySeconds"`

	To    Kind   `json:"to"`
	URL   string `json:"url,omitempty"`
	Index string `json:"index,omitempty"`
	Field string `json:"field,omitempty"`
	Topic string `json:"topic,omitempty"`
	Size  int    `json:"size,omitempty"`
	// SecretEnv names a variable of the workers.
	SecretEnv string `json:"secretEnv,omitempty"`
}

// Every returns the time from one scheduled sync to the next.
func (f Feed) Every() time.Duration { return time.Duration(f.EverySeconds) * time.Second }

// Destination says in a few words where the feed goes. It leaves out a webhook's path, which may hold a token.
func (f Feed) Destination() string {
	switch f.To {
	case Kafka:
		return "kafka " + f.Topic
	case Webhook:
		address, _ := url.Parse(f.URL) // Checked has parsed it
		return "webhook " + address.Host
	default:
		return fmt.Sprintf("%s %s %s.%s", f.To, f.URL, f.Index, f.Field)
	}
}
