package main

import (
	"context"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/records"
	"github.com/shelfrank/shelfrank/internal/registry"
)

// decodeSettings say how Kafka's records are read.
type decodeSettings struct {
	CountFrom string            `env:"SHELFRANK_COUNT_FROM" placeholder:"TIME" group:"Kafka" help:"Skip orders, views and other signals such as carts that happened before this date or RFC 3339 time. Set it to where an import ends, so that nothing counts twice."`
	Mappings  map[string]string `name:"kafka-mappings" env:"SHELFRANK_KAFKA_MAPPINGS" mapsep:"," placeholder:"TOPIC=MAPPING,..." group:"Kafka" help:"How to read topics whose events are not in shelfrank's own format: a preset's name or a mapping file for each."`

	registrySettings `embed:""`
}

type registrySettings struct {
	SchemaRegistry connect.SchemaRegistry `embed:"" prefix:"schema-registry-" envprefix:"SHELFRANK_SCHEMA_REGISTRY_" group:"Schema registry"`
}

// registry returns nil if none is set.
func (s registrySettings) registry() (*registry.Registry, error) {
	client, err := s.SchemaRegistry.Client()
	if err != nil {
		return nil, usageError("%w", err)
	}
	return registry.New(client), nil
}

func (s decodeSettings) decoder(calendar ranking.Calendar, shop namespace) (d records.Decoder, err error) {
	d.Namespace = string(shop)
	if day, err := ranking.ParseDay(s.CountFrom); err == nil {
		d.CountFrom = calendar.At(day, 0)
	} else if s.CountFrom != "" {
		var readable bool
		if d.CountFrom, readable = event.ParseTime(s.CountFrom, calendar); !readable {
			return d, usageError("--count-from must be a date or a time such as %s, not %q", time.RFC3339, s.CountFrom)
		}
	}
	d.Mappings = map[string]*mapping.Mapping{}
	for topic, name := range s.Mappings {
		load := mapping.Preset
		if strings.ContainsAny(name, "./") {
			load = mapping.Load
		}
		if d.Mappings[topic], err = load(name); err != nil {
			return d, usageError("--kafka-mappings: %s: %w", topic, err)
		}
	}
	d.Registry, err = s.registry()
	return d, err
}

// checkTypes catches a misspelled event type, whose records would otherwise be skipped as meant for another service.
// It waits for the database only if a mapping gives a type that is not built in.
func checkTypes(ctx context.Context, l *ledger.Ledger, mappings map[string]*mapping.Mapping) error {
	for topic, m := range mappings {
		if m.CheckTypes(new(event.Shop)) == nil {
			continue
		}
		if err := l.Await(ctx); err != nil {
			return err
		}
		shop, err := l.Definitions(ctx)
		if err != nil {
			return err
		}
		if err := m.CheckTypes(&shop.Shop); err != nil {
			return usageError("--kafka-mappings: %s: %w", topic, err)
		}
	}
	return nil
}
