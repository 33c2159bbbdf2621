package main

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/records"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestAvroRecordsOnTheCommandLine(t *testing.T) {
	shop, brokers, schemas := testshop.New(t, "UTC"), testenv.Kafka(t), srfake.New()
	defer schemas.Close()
	schemas.SeedSchema("like", 1, 1, sr.Schema{Schema: `{"type":"record","name":"Like","fields":[
		{"name":"eventType","type":"string"},{"name":"productId","type":"string"},{"name":"userId","type":"long"}]}`})
	for name, value := range map[string]string{
		"DATABASE_URL": shop.DatabaseURL, "REDIS_URL": testenv.RedisURL(t), "NAMESPACE": shop.Namespace,
		"KAFKA_BROKERS": brokers[0], "TEMPORAL_ADDRESS": testenv.TemporalAddress(t),
	} {
		t.Setenv("SHELFRANK_"+name, value)
	}
	want := func(command string, status int, prints ...string) {
		t.Helper()
		output := commandLine{t, run}.expect(command, status, "")
		for _, text := range prints {
			if !strings.Contains(output, text) {
				t.Fatalf("shelfrank %s: want %q in:\n%s", command, text, output)
			}
		}
	}
	kafka, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.DefaultProduceTopic("catalog-events"))
	shop.Must(err)
	defer kafka.Close()
	const like = "\x00\x00\x00\x00\x01\x1aPRODUCT_LIKED"
	valid, invalid := kgo.KeyStringRecord("k", like+"\x06MUG\x10"), kgo.KeyStringRecord("k", like+"\x00\x0e")
	shop.Must(kafka.ProduceSync(t.Context(), valid, invalid, kgo.KeySliceRecord([]byte("k"), nil)).FirstErr())
	withRegistry := " --schema-registry-url " + schemas.URL()

	want("mapping try --topic catalog-events", exitRejected, "set SHELFRANK_SCHEMA_REGISTRY_URL")
	want("mapping try --topic catalog-events --show-records"+withRegistry, exitRejected,
		`@0: {"eventType":"PRODUCT_LIKED","productId":"MUG","userId":8}`, "@1: productId is missing", "Read 3 records: 1 valid event, 1 rejected, 1 skipped.")
	want("mapping try --topic catalog-events --last 1", 0, "Read 1 record:")
	want("mapping try --topic catalog-events --last 0", exitUsage, "--last must be")
	want("mapping try --topic order-events", 0, "Read 0 records:")
	want("mapping try --topic misspelt", 1, "misspelt")
	if groups, err := kadm.NewClient(kafka).ListGroups(t.Context()); err != nil || len(groups) > 0 {
		t.Errorf("sampling left the groups %v (%v)", groups, err)
	}

	book := func(decoder records.Decoder, record *kgo.Record) {
		batch := shop.Ledger.NewBatch(ledger.Kafka)
		shop.Must(decoder.Decode(t.Context(), shop.Ledger, []*kgo.Record{record}, batch))
		_, err := shop.Ledger.Book(t.Context(), batch)
		shop.Must(err)
	}
	book(records.Decoder{}, valid)
	want("dead-letters list --format json", 0, "set SHELFRANK_SCHEMA_REGISTRY_URL", `"payloadBase64": "AAAAAAEa`)
	want("dead-letters replay"+withRegistry, 0, "1 event counted")

	var settings registrySettings
	settings.SchemaRegistry.URL = []string{schemas.URL()}
	known, err := settings.registry()
	shop.Must(err)
	book(records.Decoder{Registry: known}, invalid)
	want("dead-letters list", 0, `{"eventType":"PRODUCT_LIKED","productId":"","userId":7}`)
	want("dead-letters replay", exitRejected, "productId is missing")
	want("erase --user 7 --yes", 0, "1 dead letter")
}
