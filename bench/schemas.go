package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/hamba/avro/v2"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/seed"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

const (
	avroID, protobufID = 1, 2

	avroSchema = `{"type":"record","name":"Event","fields":[
		{"name":"eventType","type":"string"},{"name":"occurredAt","type":{"type":"long","logicalType":"timestamp-micros"}},
		{"name":"eventId","type":["null","string"]},{"name":"productId","type":["null","string"]},
		{"name":"userId","type":["null","string"]},{"name":"orderId","type":["null","string"]},
		{"name":"items","type":{"type":"array","items":{"type":"record","name":"Item","fields":[
			{"name":"productId","type":"string"},{"name":"quantity","type":"long"},{"name":"finalAmount","type":"double"}]}}}]}`

	protobufSchema = `syntax = "proto3";
		import "google/protobuf/timestamp.proto";
		message Event {
			string event_type = 1; google.protobuf.Timestamp occurred_at = 2; string event_id = 3;
			string product_id = 4; string user_id = 5; string order_id = 6; repeated Item items = 7;
		}
		message Item { string product_id = 1; int64 quantity = 2; double final_amount = 3; }`
)

// formats drains the same events as JSON, as Avro and as Protobuf, in turns.
func (b *bench) formats(ctx context.Context) error {
	registry := srfake.New()
	defer registry.Close()
	registry.SeedSchema("avro", 1, avroID, sr.Schema{Schema: avroSchema})
	registry.SeedSchema("protobuf", 1, protobufID, sr.Schema{Type: sr.TypeProtobuf, Schema: protobufSchema})
	const setting = "SHELFRANK_SCHEMA_REGISTRY_URL" // the roles inherit it
	if err := os.Setenv(setting, registry.URL()); err != nil {
		return err
	}
	defer func() { _ = os.Unsetenv(setting) }()

	events := b.size(1_000_000)
	traffic := b.realMix(events)
	names := []string{"JSON", "Avro", "Protobuf"}
	var drainers []func() (drain, error)
	for i, encoding := range []seed.Encoding{seed.JSON, inAvro(avro.MustParse(avroSchema)), inProtobuf} {
		topic, err := b.NewTopic(ctx)
		if err != nil {
			return err
		}
		defer topic.Close()
		topic.Encoding = encoding
		log, err := fill(ctx, topic, traffic.Source(), events)
		if err != nil {
			return err
		}
		drainers = append(drainers, func() (drain, error) { return b.drainOnEmpty(ctx, log, names[i]) })
	}
	drains, err := inTurns(b.runs, drainers...)
	if err != nil {
		return err
	}
	for i := 1; i < len(names); i++ {
		work := fmt.Sprintf("a backlog of %s mixed events in %s", report.Count(events), names[i])
		b.Rates(work, each(drains[i], drain.rate), "in JSON", each(drains[0], drain.rate), 0.8)
	}
	return nil
}

func asFloat(amount ranking.Decimal) float64 { return float64(amount) / float64(ranking.One) }

func inAvro(schema avro.Schema) seed.Encoding {
	type item struct {
		ProductID   string  `avro:"productId"`
		Quantity    int64   `avro:"quantity"`
		FinalAmount float64 `avro:"finalAmount"`
	}
	type record struct {
		Type      string    `avro:"eventType"`
		At        time.Time `avro:"occurredAt"`
		ID        *string   `avro:"eventId"`
		ProductID *string   `avro:"productId"`
		UserID    *string   `avro:"userId"`
		OrderID   *string   `avro:"orderId"`
		Items     []item    `avro:"items"`
	}
	orNull := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	return func(e event.Event) []byte {
		r := record{string(e.Type), e.At, orNull(e.ID), orNull(e.ProductID), orNull(e.UserID), orNull(e.OrderID), nil}
		for _, line := range e.Items {
			r.Items = append(r.Items, item{line.ProductID, line.Quantity, asFloat(line.Amount)})
		}
		body, err := avro.Marshal(schema, r)
		if err != nil {
			panic(err) // the struct does not fit the schema
		}
		return append([]byte{0, 0, 0, 0, avroID}, body...)
	}
}

func inProtobuf(e event.Event) []byte {
	text := func(out []byte, field protowire.Number, value string) []byte {
		if value == "" {
			return out
		}
		return protowire.AppendString(protowire.AppendTag(out, field, protowire.BytesType), value)
	}
	number := func(out []byte, field protowire.Number, value int64) []byte {
		return protowire.AppendVarint(protowire.AppendTag(out, field, protowire.VarintType), uint64(value))
	}
	at := number(number(nil, 1, e.At.Unix()), 2, int64(e.At.Nanosecond()))
	out := []byte{0, 0, 0, 0, protobufID, 0}
	for i, value := range []string{string(e.Type), string(at), e.ID, e.ProductID, e.UserID, e.OrderID} {
		out = text(out, protowire.Number(i+1), value)
	}
	for _, line := range e.Items {
		item := protowire.AppendTag(number(text(nil, 1, line.ProductID), 2, line.Quantity), 3, protowire.Fixed64Type)
		out = text(out, 7, string(protowire.AppendFixed64(item, math.Float64bits(asFloat(line.Amount)))))
	}
	return out
}
