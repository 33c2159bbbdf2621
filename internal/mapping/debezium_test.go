package mapping_test

import (
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

func TestDebeziumColumns(t *testing.T) {
	const (
		product = `{extends: debezium, fields: {eventType: {value: PRODUCT_UPDATED}, productId: row.sku, productName: row.name, price: row.price, launchedAt: row.since}}`
		line    = `{extends: debezium, fields: {eventType: {value: ORDER_LINE_UPDATED}, orderId: row.o, lineId: row.id, placedAt: {from: row.at, shopTime: true}}}`
	)
	after := func(columns string) string { return `{"op":"u","after":{"sku":"A",` + columns + `}}` }
	for name, c := range map[string]struct{ mapping, record, want, not string }{
		"a decimal of any scale": {product, after(`"price":{"scale":3,"value":"B8Y="}`), `"price":1.990`, ""},
		"a scale from the schema": {product, `{"schema":{"fields":[{"field":"after","fields":[{"field":"price","name":"org.apache.kafka.connect.data.Decimal","parameters":{"scale":"1"}}]}]},"payload":` +
			after(`"price":"B8Y="`) + `}`, `"price":199.0`, ""},
		"no scale":               {product, after(`"price":"B8Y="`), "base64Scale", ""},
		"days":                   {product, after(`"since":20148`), `"2025-03-01T00:00"`, ""},
		"nanoseconds":            {product, after(`"since":1740823200000000001`), `"2025-03-01T10:00:00.000000001Z"`, ""},
		"a value that stays":     {product, after(`"name":"__debezium_unavailable_value"`), `"productId":"A"`, "productName"},
		"an update":              {product, after(`"name":"Mug"`), `"productName":"Mug"`, "hidden"},
		"an insert":              {product, `{"op":"c","after":{"sku":"A"}}`, `"hidden":"false"`, ""},
		"a delete":               {product, `{"op":"d","before":{"sku":"A","name":""},"after":null}`, `"hidden":"true"`, "productName"},
		"a flattened row":        {product, `{"sku":"A","name":"Mug","__source_ts_ms":1740823200000}`, `"2025-03-01T10:00:00Z"`, "hidden"},
		"a flattened delete":     {product, `{"sku":"A","__deleted":"true"}`, `"hidden":"true"`, ""},
		"a wrapped tombstone":    {product, `{"schema":null,"payload":null}`, "(tombstone)", ""},
		"a snapshot at time 0":   {product, `{"op":"r","after":{"sku":"A"},"source":{"ts_ms":0},"ts_ms":1740823200000}`, `"2025-03-01T10:00:00Z"`, ""},
		"a wall clock":           {line, after(`"o":1,"id":2,"at":1740823200000000`), `"placedAt":"2025-03-01T10:00:00"`, ""},
		"a delete of a key only": {line, `{"op":"d","before":{"id":2,"o":0}}`, "orderId is missing from the deleted row: set REPLICA IDENTITY FULL", ""},
	} {
		m, err := mapping.Parse([]byte(c.mapping))
		if err != nil {
			t.Fatal(err)
		}
		var got string
		m.NewReader().ReadJSON(c.record, nil, func(d *event.Draft, err error) {
			if err != nil {
				got += err.Error()
			} else {
				got += string(d.JSON())
			}
		})
		if !strings.Contains(got, c.want) || c.not != "" && strings.Contains(got, c.not) {
			t.Errorf("%s: got %s, want %s without %q", name, got, c.want, c.not)
		}
	}
}
