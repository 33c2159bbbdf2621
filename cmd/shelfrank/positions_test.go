package main

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestPositionsAreSetOnlyWhereThatIsMeant(t *testing.T) {
	s, brokers := testshop.New(t, "UTC"), testenv.Kafka(t)
	t.Setenv("SHELFRANK_DATABASE_URL", s.DatabaseURL)
	t.Setenv("SHELFRANK_KAFKA_BROKERS", brokers[0])
	kafka, err := kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	s.Must(err)
	defer kafka.Close()
	for hour := range 10 {
		s.Must(kafka.ProduceSync(t.Context(), &kgo.Record{Topic: "order-events", Timestamp: time.Date(2025, 3, 9, hour, 0, 0, 0, time.UTC)}).FirstErr())
	}
	batch := s.Ledger.NewBatch(ledger.Kafka)
	batch.Advance(ledger.Move{To: ledger.Position{Stream: "order-events", Next: 4, StreamID: "old"}})
	batch.Advance(ledger.Move{To: ledger.Position{Stream: "order-events", Partition: 3, Next: 99, StreamID: "old"}})
	_, err = s.Ledger.Book(t.Context(), batch)
	s.Must(err)

	for _, step := range []struct {
		command string
		status  int
		prints  string
		next    []int64
	}{
		{"list", 0, "order-events has a new id", []int64{4, 99}},
		{"list --format json", 0, `"waits": true`, []int64{4, 99}},
		{"set --to end", exitUsage, "would set 3 positions", []int64{4, 99}},
		{"set --to yesterday --yes", exitUsage, "is not start, end", []int64{4, 99}},
		{"set --to end --topic typo --yes", exitUsage, "not in --kafka-topics", []int64{4, 99}},
		{"set --to 0=1 --yes", exitUsage, "name it with --topic", []int64{4, 99}},
		{"set --to 0=1 --topic order-events --yes", exitFailed, "order-events/1 too", []int64{4, 99}},
		{"set --to 0=11,1=0,2=0 --topic order-events --yes", exitFailed, "runs from 0 to 10", []int64{4, 99}},
		{"set --to same-offsets --yes", 0, "Set 3 positions", []int64{4, 0, 0, 0}},
		{"set --to start --yes", exitUsage, "no topic waits", []int64{4, 0, 0, 0}},
		{"set --to start --topic order-events --yes", exitUsage, "add --force", []int64{4, 0, 0, 0}},
		{"set --to 2025-03-09T06:30:00Z --topic order-events --force --yes", 0, "Set 3", []int64{7, 0, 0, 0}},
		{"set --to end --topic order-events --force --yes", 0, "Set 3", []int64{10, 0, 0, 0}},
		{"set --to 0=2 --topic order-events --force --yes", 0, "Set 1 position", []int64{2, 0, 0, 0}},
		{"set --to start --topic order-events --force --yes", 0, "Set 3", []int64{0, 0, 0, 0}},
	} {
		commandLine{t, run}.expect("positions "+step.command, step.status, step.prints)
		positions, err := s.Ledger.Positions(t.Context(), "order-events")
		s.Must(err)
		var next []int64
		for _, position := range positions {
			next = append(next, position.Next)
		}
		if !cmp.Equal(next, step.next) {
			t.Fatalf("after %s the positions are %v, want %v", step.command, next, step.next)
		}
	}
}
