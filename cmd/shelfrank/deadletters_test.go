package main

import (
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestOperatorCommands(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	database := testenv.Postgres(t)
	for name, value := range map[string]string{
		"DATABASE_URL": database, "REDIS_URL": testenv.RedisURL(t), "NAMESPACE": testenv.Namespace(t),
		"KAFKA_BROKERS": testenv.Kafka(t)[0], "TEMPORAL_ADDRESS": testenv.TemporalAddress(t), "STATUS_TIMEOUT": "30s",
	} {
		t.Setenv("SHELFRANK_"+name, value)
	}
	pool, err := postgres.Open(t.Context(), database)
	check(err)
	defer pool.Close()
	_, err = postgres.Migrate(t.Context(), pool)
	check(err)
	l, err := ledger.Open(t.Context(), pool, ledger.Shop{Timezone: "UTC"})
	check(err)
	batch := l.NewBatch(ledger.Kafka)
	batch.Reject(ledger.DeadLetter{Stream: "a", Reason: "was ahead", Arrived: time.Now(), Payload: []byte(`{"eventType":"PRODUCT_VIEWED","productId":1}`)})
	batch.Reject(ledger.DeadLetter{Stream: "a", Reason: "not JSON", Payload: []byte("\x1b[2J")})
	batch.Reject(ledger.DeadLetter{Stream: "a", Reason: "lost", Gap: true})
	_, err = l.Book(t.Context(), batch)
	check(err)
	check(runs.Store{Pool: pool}.Start(t.Context(), runs.Run{ID: "run-1", WorkflowID: "weekly", Workflow: "WeeklyRanking"}))
	check(runs.Store{Pool: pool}.RecordStep(t.Context(), runs.Step{RunID: "run-1", Name: "plan", Status: runs.Failed, Attempts: 3, Error: "no luck"}))
	check(runs.Store{Pool: pool}.Start(t.Context(), runs.Run{ID: "run-2"}))

	want := func(command string, status int, prints string) {
		t.Helper()
		var output strings.Builder
		got := run(t.Context(), strings.Fields(command), &output, &output)
		if t.Logf("shelfrank %s\n%s", command, &output); got != status || !strings.Contains(output.String(), prints) || strings.Contains(output.String(), "\x1b") {
			t.Fatalf("status %d, want %d with %q", got, status, prints)
		}
	}
	want("dead-letters", 0, "Listed 3; there are 2 dead letters and 1 gap.")
	want("dead-letters list --reason json --format json", 0, `"id": 2`)
	want("dead-letters replay", exitRejected, "Replayed 1 dead letter: 1 event counted, 0 duplicates. Still rejected: 2.")
	want("dead-letters purge", exitUsage, "would purge 1 dead letter and 0 gaps")
	want("dead-letters purge --yes", 0, "Purged 1 dead letter and 0 gaps")
	want("rebuild", 0, "No differences.")
	want("status", exitFailed, "unacknowledged gaps: 1")
	want("dead-letters purge --gaps --yes", 0, "Purged 0 dead letters and 1 gap")
	want("status --format json", exitFailed, `"gaps": 0`)

	want("runs --status running", 0, "WeeklyRanking")
	want("runs weekly", 0, "no luck")
	want("runs run-", exitUsage, "more than one")
	want("runs other", exitFailed, "no run has")

	_, err = pool.Exec(t.Context(), `update products set name = 'Typo'`)
	check(err)
	want("verify", exitFailed, `name "Typo", should be ""`)
	want("rebuild", 0, "DIFFERED IN")
	want("verify --format json", 0, `"differenceCount": 0`)
}
