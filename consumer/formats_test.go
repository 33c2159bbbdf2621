package consumer

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/registry"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

// useRegistry gives the next consumers a registry.
func (r *rig) useRegistry() *srfake.Registry {
	fake := srfake.New()
	r.Cleanup(fake.Close)
	client, err := sr.NewClient(sr.URLs(fake.URL()))
	r.must(err)
	r.configure = func(c *Consumer) { c.Decoder.Registry = registry.New(client) }
	return fake
}

// send produces a value with headers, given as names and values in turn. The empty value is a tombstone.
func (r *rig) send(value string, headers ...string) {
	r.Helper()
	record := &kgo.Record{Topic: r.topic}
	if value != "" {
		record.Value = []byte(value)
	}
	for pair := range slices.Chunk(headers, 2) {
		record.Headers = append(record.Headers, kgo.RecordHeader{Key: pair[0], Value: []byte(pair[1])})
	}
	r.must(r.producer.ProduceSync(r.Context(), record).FirstErr())
}

func (r *rig) wantLetters(want ...string) {
	r.Helper()
	var got []string
	r.must(r.pool.QueryRow(r.Context(), `select array_agg(reason order by id) from dead_letters`).Scan(&got))
	if !slices.EqualFunc(got, want, strings.Contains) {
		r.Errorf("the dead letters are %q, want %q", got, want)
	}
}

func TestTheConsumerWaitsForTheRegistry(t *testing.T) {
	r := newRig(t)
	fake := r.useRegistry()
	fake.SeedSchema("a", 1, 1, sr.Schema{Schema: `{"type":"record","name":"View","fields":[{"name":"eventType","type":"string"},{"name":"productId","type":"string"}]}`})
	fake.SeedSchema("p", 1, 2, sr.Schema{Type: sr.TypeProtobuf, Schema: `syntax = "proto3"; message View { string event_type = 1; string product_id = 2; }`})
	fake.SeedSchema("j", 1, 3, sr.Schema{Type: sr.TypeJSON, Schema: `{"type":"object"}`})
	fake.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		http.Error(w, "down for repairs", http.StatusServiceUnavailable)
		return true
	})
	r.send("\x00\x00\x00\x00\x01" + "\x1cPRODUCT_VIEWED\x02a")
	r.send("\x00\x00\x00\x00\x02" + "\x00\x0a\x0ePRODUCT_VIEWED\x12\x01a")
	r.send("\x00\x00\x00\x00\x03" + `{"eventType":"PRODUCT_VIEWED","productId":"a"}`)
	r.send("\x00\x00\x00\x00\x09" + "?")
	r.view(0, "a", 1)
	stop := r.start()
	waiting := func() bool {
		return slices.ContainsFunc(ops.Failures(), func(f ops.Failure) bool { return strings.Contains(f.Error, "status 503: down for repairs") })
	}
	testenv.Eventually(t, "the outage is reported", waiting)
	stop()
	r.wantLetters()

	r.start()
	testenv.Eventually(t, "the next consumer waits too", waiting)
	fake.ClearInterceptors()
	r.awaitViews("a", 4)
	r.wantLetters("schema id 9 cannot be read: the registry does not have it")
	if waiting() {
		t.Error("the outage is still reported")
	}
}

func TestTombstonesAndOtherPeoplesCloudEventsAreSkipped(t *testing.T) {
	r := newRig(t)
	preset, err := mapping.Preset("cloudevents")
	r.must(err)
	r.configure = func(c *Consumer) { c.Decoder.Mappings = map[string]*mapping.Mapping{r.topic: preset} }
	r.send("")
	for _, eventType := range []string{"com.other.invoice.sent", "com.shop.order.created"} {
		r.send(fmt.Sprintf(`{"specversion":"1.0","type":%q,"data":"<invoice/>"}`, eventType))
		r.send("<invoice/>", "ce_type", eventType)
		r.send("\x00\x00\x00\x00\x01\xff", "ce_type", eventType)
	}
	r.send(`{"specversion":"1.0","type":"com.other.image.taken","data_base64":"AAEC"}`)
	r.send(`{"specversion":"1.0","type":"com.shop.product.viewed","data":{"productId":"a"}}`)
	r.start()
	r.awaitViews("a", 1)
	r.wantLetters("data holds no event", "not valid JSON", "set SHELFRANK_SCHEMA_REGISTRY_URL")
}
