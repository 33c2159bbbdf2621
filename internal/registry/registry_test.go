package registry_test

import (
	"errors"
	"math/big"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bufbuild/protocompile"
	"github.com/hamba/avro/v2"
	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
	"pgregory.net/rapid"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/registry"
)

type fixture struct {
	testing.TB
	*srfake.Registry
	schemas *registry.Registry
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{TB: t, Registry: srfake.New()}
	t.Cleanup(f.Close)
	client, err := sr.NewClient(sr.URLs(f.URL()))
	f.must(err)
	f.schemas = registry.New(client)
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// add registers a schema, and returns the header of its records. Each reference is a subject's first version.
func (f *fixture) add(subject string, kind sr.SchemaType, text string, references ...string) string {
	f.Helper()
	schema := sr.Schema{Type: kind, Schema: text}
	for _, name := range references {
		schema.References = append(schema.References, sr.SchemaReference{Name: name, Subject: name, Version: 1})
	}
	id, _, err := f.RegisterSchema(subject, schema)
	f.must(err)
	header, err := new(sr.ConfluentHeader).AppendEncode(nil, id, nil)
	f.must(err)
	return string(header)
}

func (f *fixture) want(record, want string) {
	f.Helper()
	got, err := f.schemas.NewReader().JSON(f.Context(), []byte(record))
	if want = strings.NewReplacer("\n", "", "\t", "").Replace(want); string(got) != want || err != nil {
		f.Errorf("%v\n got %s\nwant %s", err, got, want)
	}
}

func (f *fixture) wantFault(record, says string) {
	f.Helper()
	_, err := f.schemas.NewReader().JSON(f.Context(), []byte(record))
	if err == nil || errors.Is(err, registry.ErrUnavailable) || !strings.Contains(err.Error(), says) {
		f.Errorf("%.40q: got %v, want the record's fault with %q", record, err, says)
	}
}

// avro encodes a value with the library, whose schemas may name the earlier ones.
func (f *fixture) avro(value any, texts ...string) string {
	f.Helper()
	var (
		named  avro.SchemaCache
		schema avro.Schema
		err    error
	)
	for _, text := range texts {
		schema, err = avro.ParseWithCache(text, "", &named)
		f.must(err)
	}
	body, err := avro.Marshal(schema, value)
	f.must(err)
	return string(body)
}

// protobuf encodes the first message of a file with the library.
func (f *fixture) protobuf(json, text string, imported map[string]string) string {
	f.Helper()
	imported["main"] = text
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(imported)})}
	files, err := compiler.Compile(f.Context(), "main")
	f.must(err)
	message := dynamicpb.NewMessage(files[0].Messages().Get(0))
	f.must(protojson.Unmarshal([]byte(json), message))
	body, err := proto.Marshal(message) // in no set order
	f.must(err)
	return string(body)
}

const (
	avroLine  = `{"type":"record","name":"Line","namespace":"my-shop","fields":[{"name":"sku","type":"string"},{"name":"price","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}}]}`
	avroOrder = `{"type":"record","name":"Order","namespace":"my-shop","fields":[
		{"name":"id","type":"long"},{"name":"note","type":["null","string"]},{"name":"gift","type":["null","string"]},
		{"name":"state","type":{"type":"enum","name":"State","symbols":["NEW","PAID"]}},
		{"name":"at","type":{"type":"long","logicalType":"timestamp-micros"}},
		{"name":"day","type":{"type":"int","logicalType":"date"}},
		{"name":"fee","type":{"type":"fixed","name":"Fee","size":4,"logicalType":"decimal","precision":8,"scale":3}},
		{"name":"lines","type":{"type":"array","items":"Line"}},{"name":"tags","type":{"type":"map","values":"boolean"}},
		{"name":"f","type":"float"},{"name":"d","type":"double"},{"name":"raw","type":"bytes"},{"name":"next","type":["null","Order"]}]}`

	protoLine  = `syntax = "proto3"; package shop; message Line { string product_id = 1; int32 quantity = 2; optional double unit_price = 3; }`
	protoOrder = `syntax = "proto3"; package shop;
		import "line.proto"; import "google/protobuf/timestamp.proto"; import "google/protobuf/wrappers.proto";
		import "google/protobuf/struct.proto"; import "google/protobuf/duration.proto";
		message Order {
			enum State { NEW = 0; PAID = 1; }
			int64 id = 1; State state = 2; google.protobuf.Timestamp at = 3; repeated Line items = 4; map<int32, string> notes = 5;
			google.protobuf.BoolValue gift = 6; google.protobuf.Struct extra = 7; repeated sint32 packed = 8;
			oneof payer { string card = 9; int32 account = 10; }
			google.protobuf.Duration took = 11; string unset = 12; Order next = 13; sfixed32 low = 14; float f = 200;
			message Inner { string name = 1; }
		}
		message Other { bool on = 1; }`
)

func TestAvro(t *testing.T) {
	f := newFixture(t)
	f.add("my-shop.Line", sr.TypeAvro, avroLine)
	header := f.add("order", sr.TypeAvro, avroOrder, "my-shop.Line")
	at := time.Date(2025, 3, 1, 10, 0, 0, 123456000, time.UTC)
	record := header + f.avro(map[string]any{
		"id": int64(1<<62 + 1), "note": "a \"b\"\\\né", "gift": nil, "state": "PAID", "at": at, "day": at, "fee": big.NewRat(-5, 1000),
		"lines": []any{map[string]any{"sku": "MUG", "price": big.NewRat(199, 10)}}, "tags": map[string]any{"new": true},
		"f": float32(19.9), "d": 0.1, "raw": []byte{0xff}, "next": nil,
	}, avroLine, avroOrder)
	f.want(record, `{"id":4611686018427387905,"note":"a \"b\"\\\u000aé","gift":null,"state":"PAID","at":"2025-03-01T10:00:00.123456Z","day":"2025-03-01",
		"fee":-0.005,"lines":[{"sku":"MUG","price":19.90}],"tags":{"new":true},"f":19.9,"d":0.1,"raw":"/w==","next":null}`)
	for end := len(header); end < len(record); end++ {
		f.wantFault(record[:end], "cut short")
	}
	f.wantFault(record+"x", "left over")

	for logical, want := range map[string]string{"timestamp-nanos": `"1970-01-01T00:00:00.000000001Z"`, "local-timestamp-millis": `"1970-01-01T00:00:00.001"`} {
		f.want(f.add(logical, sr.TypeAvro, `{"type":"long","logicalType":"`+logical+`"}`)+"\x02", want)
	}
}

func TestEachRecordIsReadWithItsOwnVersion(t *testing.T) {
	f := newFixture(t)
	first := f.add("view", sr.TypeAvro, `{"type":"record","name":"View","fields":[{"name":"id","type":"int"}]}`)
	second := f.add("view", sr.TypeAvro, `{"type":"record","name":"View","fields":[{"name":"user","type":["string","null"],"default":null},{"name":"id","type":"long"}]}`)
	f.want(second+"\x00\x02u\x04", `{"user":"u","id":2}`)
	f.want(first+"\x04", `{"id":2}`)
}

func TestProtobuf(t *testing.T) {
	f := newFixture(t)
	f.add("line.proto", sr.TypeProtobuf, protoLine)
	header := f.add("order", sr.TypeProtobuf, protoOrder, "line.proto")
	body := f.protobuf(`{"id":"-9007199254740993","at":"2025-03-01T10:00:00.5Z","items":[{"productId":"A","quantity":-2,"unitPrice":0},{"productId":"B"}],
		"notes":{"7":"x"},"gift":false,"extra":{"a":[1,null,"b",{"c":true}]},"packed":[-1,300],"account":0,"took":"-1.500s","low":-3,"f":19.9}`,
		protoOrder, map[string]string{"line.proto": protoLine})
	f.want(header+"\x00"+body, `{"id":-9007199254740993,"state":"NEW","at":"2025-03-01T10:00:00.5Z",
		"items":[{"productId":"A","quantity":-2,"unitPrice":0},{"productId":"B","quantity":0}],
		"notes":{"7":"x"},"gift":false,"extra":{"a":[1,null,"b",{"c":true}]},"packed":[-1,300],"account":0,"took":-1.5,"low":-3,"f":19.9}`)

	// The last of a field and of a oneof stands, and an unknown field is passed over.
	f.want(header+"\x00"+"\x50\x01\x08\x01\x4a\x01c\x78\x01\x08\x02\x10\x09", `{"id":2,"state":9,"card":"c","low":0,"f":0}`)
	f.want(header+"\x02\x02"+"\x08\x01", `{"on":true}`)
	f.want(header+"\x04\x00\x00"+"\x0a\x01n", `{"name":"n"}`)
	f.wantFault(header+"\x02\x04", "name no message")
	f.wantFault(header+"\x00"+"\x0a\x01n", "does not fit")
	f.wantFault(header+"\x00"+body[:len(body)-1], "cut short")
}

func TestProtobufAsConfluentRegistersIt(t *testing.T) {
	f := newFixture(t)
	header := f.add("row", sr.TypeProtobuf, `syntax = "proto3";
		import "confluent/meta.proto"; import "confluent/type/decimal.proto"; import "google/type/money.proto"; import "google/type/date.proto";
		message Row {
			confluent.type.Decimal price = 1 [(confluent.field_meta) = {params: [{key: "scale", value: "2"}]}];
			google.type.Money total = 2; google.type.Date day = 3; repeated TagsEntry tags = 4;
			message TagsEntry { option map_entry = true; string key = 1; string value = 2; }
		}`)
	f.want(header+"\x00"+"\x0a\x06\x0a\x02\x07\xc6\x18\x02"+"\x12\x07\x0a\x03EUR\x10\x0a"+"\x1a\x07\x08\xe9\x0f\x10\x03\x18\x01"+"\x22\x06\x0a\x01k\x12\x01v",
		`{"price":19.90,"total":{"currencyCode":"EUR","units":10,"nanos":0,"amount":10},"day":"2025-03-01","tags":{"k":"v"}}`)
}

func TestJSONSchema(t *testing.T) {
	f := newFixture(t)
	f.want(f.add("view", sr.TypeJSON, `{"type":"object"}`)+`{"a":1}`, `{"a":1}`)
}

func TestAFewBytesCannotPassTheLimits(t *testing.T) {
	f := newFixture(t)
	f.wantFault(f.add("nulls", sr.TypeAvro, `{"type":"array","items":"null"}`)+"\xfe\xff\xff\xff\xff\x7f\x00", "passes the limit")
	f.wantFault(f.add("loop", sr.TypeAvro, `{"type":"record","name":"Loop","fields":[{"name":"a","type":"Loop"}]}`), "nests deeper")
	nested := ""
	for range 63 {
		nested = "\x0a" + string([]byte{byte(len(nested))}) + nested
	}
	f.wantFault(f.add("tree", sr.TypeProtobuf, `syntax = "proto3"; message Tree { repeated Tree a = 1; }`)+"\x00"+nested, "nests deeper")
}

func TestAnyBytesGiveValidJSONOrAFault(t *testing.T) {
	f := newFixture(t)
	f.add("my-shop.Line", sr.TypeAvro, avroLine)
	f.add("line.proto", sr.TypeProtobuf, protoLine)
	headers := []string{f.add("a", sr.TypeAvro, avroOrder, "my-shop.Line"), f.add("p", sr.TypeProtobuf, protoOrder, "line.proto") + "\x00"}
	reader := f.schemas.NewReader()
	rapid.Check(t, func(r *rapid.T) {
		for _, body := range rapid.SliceOf(rapid.SliceOf(rapid.SampledFrom([]byte("\x00\x01\x02\x04\x08\x0a\x12\x1a\x22\x2a\x32\x3a\x42\x5a\x6a\xff")))).Draw(r, "bodies") {
			for _, header := range headers {
				if got, err := reader.JSON(t.Context(), append([]byte(header), body...)); err == nil && !gjson.ValidBytes(got) {
					r.Fatalf("%q gives %s", body, got)
				}
			}
		}
	})
}

func TestOnlyAMissingOrBrokenSchemaIsTheRecordsFault(t *testing.T) {
	f := newFixture(t)
	f.wantFault("\x00\x00\x00\x01\x00", "id 256 cannot be read: the registry does not have it")
	f.wantFault(f.add("broken", sr.TypeAvro, `{"type":"nothing"}`), "not valid Avro")
	f.wantFault(f.add("incomplete", sr.TypeProtobuf, `syntax = "proto3"; import "gone.proto"; message A {}`), "gone.proto is not among")

	record := f.add("number", sr.TypeAvro, `{"type":"int"}`) + "\x02"
	for _, status := range []int{200, 401, 403, 404, 429, 500} {
		f.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
			http.Error(w, "{}", status)
			return true
		})
		if _, err := f.schemas.NewReader().JSON(t.Context(), []byte(record)); !errors.Is(err, registry.ErrUnavailable) {
			t.Errorf("status %d: %v", status, err)
		}
		f.ClearInterceptors()
	}
	f.want(record, "1")
	f.Close()
	f.want(record, "1")
}

func TestAnIDThatNoRegistryGivesIsTheRecordsFault(t *testing.T) {
	f := newFixture(t)
	// Confluent's ids are signed integers of 32 bits, so a larger one matches none of its routes.
	f.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		http.Error(w, `{"error_code":404,"message":"HTTP 404 Not Found"}`, http.StatusNotFound)
		return true
	})
	f.wantFault("\x00\x80\x00\x00\x00", "no registry has such an id")
}

func TestANewRecordWaitsForAReplicaThatLacksItsSchema(t *testing.T) {
	f := newFixture(t)
	var lagging atomic.Bool
	f.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		lags := lagging.Swap(false)
		if lags {
			http.Error(w, `{"error_code":40403,"message":"Schema not found"}`, http.StatusNotFound)
		}
		return lags
	})
	fetch := func(record string, written time.Time) {
		lagging.Store(true)
		f.must(f.schemas.NewReader().Fetch(t.Context(), []byte(record), written))
	}
	fresh, old := f.add("fresh", sr.TypeAvro, `{"type":"int"}`)+"\x02", f.add("old", sr.TypeAvro, `{"type":"long"}`)+"\x02"
	fetch(fresh, time.Now().Add(2*time.Second)) // a clock that is ahead leaves a slow test more time
	f.want(fresh, "1")
	fetch(old, time.Now().Add(-time.Hour))
	f.wantFault(old, "the registry does not have it")
}

// BenchmarkParse reads the same order from each format, up to a checked event.
func BenchmarkParse(b *testing.B) {
	const (
		json      = `{"eventType":"ORDER_CREATED","orderId":"A-100234","occurredAt":"2025-03-01T10:00:00Z","productId":"MUG-BLUE-L","quantity":2,"finalAmount":19.9}`
		avroText  = `{"type":"record","name":"Order","fields":[{"name":"eventType","type":"string"},{"name":"orderId","type":"string"},{"name":"occurredAt","type":{"type":"long","logicalType":"timestamp-millis"}},{"name":"productId","type":"string"},{"name":"quantity","type":"int"},{"name":"finalAmount","type":{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}}]}`
		protoText = `syntax = "proto3"; import "google/protobuf/timestamp.proto"; message Order { string event_type = 1; string order_id = 2; google.protobuf.Timestamp occurred_at = 3; string product_id = 4; int32 quantity = 5; double final_amount = 6; }`
	)
	f := newFixture(b)
	for name, record := range map[string]string{
		"json": json,
		"avro": f.add("a", sr.TypeAvro, avroText) + f.avro(map[string]any{
			"eventType": "ORDER_CREATED", "orderId": "A-100234", "occurredAt": time.Date(2025, 3, 1, 10, 0, 0, 0, time.UTC),
			"productId": "MUG-BLUE-L", "quantity": 2, "finalAmount": big.NewRat(199, 10),
		}, avroText),
		"protobuf": f.add("p", sr.TypeProtobuf, protoText) + "\x00" + f.protobuf(json, protoText, map[string]string{}),
	} {
		b.Run(name, func(b *testing.B) {
			reader, rules, value := f.schemas.NewReader(), event.Rules{Now: time.Now()}, []byte(record)
			b.ReportAllocs()
			for b.Loop() {
				text, err := value, error(nil)
				if registry.Framed(value) {
					text, err = reader.JSON(b.Context(), value)
				}
				if err == nil {
					_, err = rules.Parse(string(text), rules.Now)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
