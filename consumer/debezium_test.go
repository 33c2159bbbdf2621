package consumer

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/big"
	"testing"
	"time"

	"github.com/hamba/avro/v2"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

// tableRow has the columns of all three tables of docs/debezium.md. Its amount is the total and the price.
type tableRow struct {
	id, order, quantity int
	sku, status         string
	cents               int64
}

func (row *tableRow) columns(decimal func(cents int64) any) any {
	if row == nil {
		return nil
	}
	return map[string]any{
		"id": row.id, "order_id": row.order, "quantity": row.quantity, "sku": row.sku, "name": "The " + row.sku, "status": row.status,
		"created_at": time.Date(2025, 3, 1, 10, 0, 0, 0, time.UTC).UnixMicro(), "total": decimal(row.cents), "price": decimal(row.cents),
	}
}

const (
	connectDecimal = `"type":"bytes","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"2"}`
	connectSchema  = `{"type":"struct","fields":[{"field":"after","type":"struct","fields":[{"field":"total",` + connectDecimal + `},{"field":"price",` + connectDecimal + `}]}]}`
	avroDecimal    = `{"type":"bytes","scale":2,"precision":10,"connect.name":"org.apache.kafka.connect.data.Decimal","logicalType":"decimal"}`
	avroEnvelope   = `{"type":"record","name":"Envelope","fields":[
		{"name":"before","default":null,"type":["null",{"type":"record","name":"Value","fields":[
			{"name":"id","type":"int"},{"name":"order_id","type":"int"},{"name":"quantity","type":"int"},
			{"name":"sku","type":"string"},{"name":"name","type":"string"},{"name":"status","type":"string"},
			{"name":"created_at","type":{"type":"long","connect.name":"io.debezium.time.MicroTimestamp"}},
			{"name":"total","type":` + avroDecimal + `},{"name":"price","type":` + avroDecimal + `}]}]},
		{"name":"after","default":null,"type":["null","Value"]},
		{"name":"source","type":{"type":"record","name":"Source","fields":[{"name":"ts_ms","type":"long"}]}},
		{"name":"op","type":"string"},{"name":"ts_us","type":"long"}]}`
)

func TestTheDebeziumGuide(t *testing.T) {
	precise := func(cents int64) any {
		return base64.StdEncoding.EncodeToString([]byte{byte(cents >> 8), byte(cents)})
	}
	wrapped := func(change map[string]any) ([]byte, error) {
		return json.Marshal(map[string]any{"schema": json.RawMessage(connectSchema), "payload": change})
	}
	plain := func(change map[string]any) ([]byte, error) { return json.Marshal(change) }
	inAvro := func(change map[string]any) ([]byte, error) {
		for _, image := range []string{"before", "after"} {
			if change[image] != nil {
				change[image] = map[string]any{"Value": change[image]}
			}
		}
		body, err := avro.Marshal(avro.MustParse(avroEnvelope), change)
		return append([]byte{0, 0, 0, 0, 1}, body...), err
	}
	for name, format := range map[string]struct {
		decimal func(cents int64) any
		encode  func(map[string]any) ([]byte, error)
	}{
		"JSON with its schema": {precise, wrapped},
		"JSON, precise":        {precise, plain},
		"JSON, string":         {func(cents int64) any { return big.NewRat(cents, 100).FloatString(2) }, plain},
		"JSON, double":         {func(cents int64) any { return float64(cents) / 100 }, plain},
		"Avro":                 {func(cents int64) any { return big.NewRat(cents, 100) }, inAvro},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.useRegistry().SeedSchema("change", 1, 1, sr.Schema{Schema: avroEnvelope})
			r.followGuide()

			// One transaction makes all the changes, so only the connector's own times order them.
			made, sent := time.Now().Add(-time.Minute), 0
			change := func(table, op string, before, after *tableRow) {
				sent++
				value, err := format.encode(map[string]any{
					"before": before.columns(format.decimal), "after": after.columns(format.decimal), "op": op,
					"source": map[string]any{"ts_ms": made.UnixMilli()}, "ts_us": made.UnixMicro() + int64(sent),
				})
				r.must(err)
				records := []*kgo.Record{{Topic: r.topic + table, Value: value}}
				if op == "d" {
					records = append(records, &kgo.Record{Topic: r.topic + table})
				}
				r.must(r.producer.ProduceSync(t.Context(), records...).FirstErr())
			}
			line := func(id, order int, sku string, quantity int, cents int64) *tableRow {
				return &tableRow{id: id, order: order, sku: sku, quantity: quantity, cents: cents}
			}
			for order := 1; order <= 4; order++ {
				change("orders", "r", nil, &tableRow{id: order, status: "paid"})
			}
			change("order_lines", "r", nil, line(1, 1, "MUG", 3, 3000))
			change("order_lines", "u", nil, line(1, 1, "MUG", 1, 1000))
			change("order_lines", "c", nil, line(2, 1, "PAD", 1, 10000))
			change("order_lines", "u", line(2, 1, "PAD", 1, 10000), line(2, 1, "PAD", 1, 7000))
			change("order_lines", "c", nil, line(3, 1, "CAP", 1, 3000))
			change("order_lines", "c", nil, line(4, 1, "CAP", 1, 1500))
			change("order_lines", "c", nil, line(5, 1, "DELETED", 1, 100))
			change("order_lines", "d", line(5, 1, "DELETED", 1, 100), nil)
			change("order_lines", "c", nil, line(6, 1, "MOVED", 1, 1990))
			change("order_lines", "u", line(6, 1, "MOVED", 1, 1990), line(6, 2, "MOVED", 1, 1990))
			change("order_lines", "c", nil, line(7, 3, "CANCELLED", 1, 100))
			change("order_lines", "c", nil, line(8, 4, "GONE", 1, 100))
			change("order_lines", "t", nil, nil)
			change("orders", "u", nil, &tableRow{id: 2, status: "cancelled"})
			change("orders", "u", nil, &tableRow{id: 2, status: "paid"})
			change("orders", "u", nil, &tableRow{id: 3, status: "cancelled"})
			change("orders", "d", &tableRow{id: 4}, nil)
			change("products", "r", nil, &tableRow{sku: "MUG", cents: 1000})
			change("products", "r", nil, &tableRow{sku: "CAP", cents: 1500})
			change("products", "d", &tableRow{sku: "CAP"}, nil)
			r.start()

			const deletes = 3
			testenv.Eventually(t, "all is booked", func() bool { return r.number(`select coalesce(sum(next_offset), 0) from positions`) == sent+deletes })
			r.wantLetters()
			for query, want := range map[string]string{
				`select concat_ws(' ', product_id, metric_date, units, trim_scale(order_amount)) from product_metrics_daily`: "[CAP 2025-03-01 2 45 MOVED 2025-03-01 1 19.9 MUG 2025-03-01 1 10 PAD 2025-03-01 1 70]",
				`select concat_ws(' ', name, price::numeric::float, hidden) from product_catalog where name <> ''`:           "[The CAP 15 t The MUG 10 f]",
			} {
				var got []string
				r.must(r.pool.QueryRow(t.Context(), `select array(`+query+` order by 1)`).Scan(&got))
				if fmt.Sprint(got) != want {
					t.Errorf("got %v, want %s", got, want)
				}
			}
		})
	}
}

// followGuide makes the next consumers read a topic for each table, through the guide's mappings.
func (r *rig) followGuide() {
	mappings := map[string]*mapping.Mapping{}
	var topics []string
	for _, table := range []string{"orders", "order_lines", "products"} {
		m, err := mapping.Load("../docs/examples/debezium/" + table + ".yaml")
		r.must(err)
		_, err = r.admin.CreateTopic(r.Context(), 1, 1, nil, r.topic+table)
		r.must(err)
		mappings[r.topic+table], topics = m, append(topics, r.topic+table)
	}
	earlier := r.configure
	r.configure = func(c *Consumer) { earlier(c); c.Topics, c.Decoder.Mappings = topics, mappings }
}
