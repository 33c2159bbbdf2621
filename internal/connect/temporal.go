package connect

import (
	"log/slog"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// Temporal are the settings for Temporal.
type Temporal struct {
	Address   string `name:"address" env:"ADDRESS" default:"localhost:7233" help:"Temporal's frontend, as host:port."`
	Namespace string `name:"namespace" env:"NAMESPACE" default:"default" help:"The namespace in Temporal. It is separate from SHELFRANK_NAMESPACE."`
	APIKey    string `name:"api-key" env:"API_KEY" help:"Temporal API key. It turns TLS on."`
	TLS       `embed:""`
}

// Client returns a client that logs through slog.
func (t Temporal) Client() (client.Client, error) {
	secure, err := t.config()
	if err != nil {
		return nil, err
	}
	options := client.Options{
		HostPort:          t.Address,
		Namespace:         t.Namespace,
		Logger:            log.NewStructuredLogger(slog.Default()),
		ConnectionOptions: client.ConnectionOptions{TLS: secure},
	}
	if t.APIKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(t.APIKey)
	}
	return client.NewLazyClient(options)
}
