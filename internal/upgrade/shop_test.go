package upgrade_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/schedules"
)

// shopZone has no daylight saving, so hours keep their clock time when they are moved by whole days.
var shopZone = time.FixedZone("Asia/Tokyo", 9*60*60)

// manifest is what a capture holds besides its dump, histories and answers.
type manifest struct {
	Namespace string            `json:"namespace"`
	RecentDay string            `json:"recentDay"` // the only day that has hours
	Keys      map[string]string `json:"keys"`      // secrets, by name
	TopicIDs  map[string]string `json:"topicIds"`
	Records   []record          `json:"records"` // all that Kafka held; the last are not booked yet
}

type record struct {
	Topic     string          `json:"topic"`
	Partition int32           `json:"partition"`
	Value     json.RawMessage `json:"value"`
}

// shop is a deployment with clients of its servers.
type shop struct {
	*testenv.Deployment
	manifest
	t        *testing.T
	database string
	kafka    *kgo.Client
	temporal client.Client
}

// newShop returns a shop with an empty database.
func newShop(t *testing.T) *shop {
	s := &shop{t: t, database: testenv.Postgres(t), temporal: testenv.Temporal(t)}
	s.manifest = manifest{Namespace: testenv.Namespace(t), Keys: map[string]string{}, TopicIDs: map[string]string{}}
	broker := testenv.Kafka(t)[0]
	s.Deployment = testenv.Deploy(t, "SHELFRANK_DATABASE_URL="+s.database, "SHELFRANK_KAFKA_BROKERS="+broker,
		"SHELFRANK_NAMESPACE="+s.Namespace, "SHELFRANK_TEMPORAL_ADDRESS="+testenv.TemporalAddress(t),
		"SHELFRANK_TIMEZONE="+shopZone.String(), "SHELFRANK_TEMPORAL_UI_URL=https://temporal.example", "TZ=UTC")

	var err error
	s.kafka, err = kgo.NewClient(kgo.SeedBrokers(broker), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	s.must(err)
	t.Cleanup(s.kafka.Close)
	topics, err := kadm.NewClient(s.kafka).ListTopics(t.Context())
	s.must(err)
	for name, topic := range topics {
		s.TopicIDs[name] = topic.ID.String()
	}
	s.pauseSchedules()
	return s
}

// loadShop returns a shop as a release left it, not yet migrated, and the workflows that were running in it.
func loadShop(t *testing.T, folder string) (*shop, []client.WorkflowRun) {
	s := newShop(t)
	var released manifest
	s.must(json.Unmarshal(s.read(folder, "shop.json"), &released))
	s.Keys, s.RecentDay = released.Keys, daysAgo(1)
	s.produce(released.Records...)

	// Kafka and Temporal choose the ids of topics and runs, so the dump is given the new ones.
	renames := []string{released.Namespace, s.Namespace}
	for topic, id := range released.TopicIDs {
		renames = append(renames, id, s.TopicIDs[topic])
	}
	runs, renames := s.restoreWorkflows(folder, renames)
	s.execute(strings.NewReplacer(renames...).Replace(string(s.read(folder, "shop.sql"))))

	days := s.day(s.RecentDay).Sub(s.day(released.RecentDay)) / (24 * time.Hour)
	s.execute(strings.ReplaceAll(string(s.read(folder, "make-recent.sql")), ":days", strconv.Itoa(int(days))))
	return s, runs
}

// pauseSchedules keeps the time of day from deciding which workflows run during a test.
func (s *shop) pauseSchedules() {
	for _, schedule := range schedules.All {
		handle, err := s.temporal.ScheduleClient().Create(s.t.Context(), client.ScheduleOptions{
			ID:     s.Namespace + "-" + schedule.ID,
			Spec:   client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: time.Hour}}},
			Action: &client.ScheduleWorkflowAction{Workflow: schedule.Workflow, TaskQueue: s.taskQueue()},
			Paused: true,
		})
		s.must(err)
		s.t.Cleanup(func() { s.must(handle.Delete(context.Background())) })
	}
}

func (s *shop) taskQueue() string { return s.Namespace + "-shelfrank" }

func (s *shop) startWorkflow(id, workflow string, input ...any) client.WorkflowRun {
	options := client.StartWorkflowOptions{ID: s.Namespace + "-" + id, TaskQueue: s.taskQueue()}
	run, err := s.temporal.ExecuteWorkflow(s.t.Context(), options, workflow, input...)
	s.must(err)
	return run
}

// await fails the test unless the run succeeds.
func (s *shop) await(run client.WorkflowRun) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 90*time.Second)
	defer cancel()
	if err := run.Get(ctx, nil); err != nil {
		s.t.Fatalf("workflow %s: %v", run.GetID(), err)
	}
}

func (s *shop) produce(records ...record) {
	var batch []*kgo.Record
	for _, r := range records {
		batch = append(batch, &kgo.Record{Topic: r.Topic, Partition: r.Partition, Value: r.Value})
	}
	s.must(s.kafka.ProduceSync(s.t.Context(), batch...).FirstErr())
	s.Records = append(s.Records, records...)
}

// send produces events, one a line, over all partitions.
func (s *shop) send(events string) {
	var records []record
	for line := range strings.Lines(strings.TrimSpace(events)) {
		r := record{"catalog-events", int32(len(records) % 3), json.RawMessage(strings.TrimSpace(line))}
		if strings.Contains(line, "ORDER_") {
			r.Topic = "order-events"
		}
		records = append(records, r)
	}
	s.produce(records...)
}

func (s *shop) awaitBooking() {
	s.t.Helper()
	testenv.Eventually(s.t, "Kafka's records are booked", func() bool {
		var status struct {
			Kafka struct {
				Lag        int
				Partitions []struct{}
			}
		}
		out, _ := s.try("status", "--format", "json")
		s.must(json.Unmarshal([]byte(out), &status))
		return len(status.Kafka.Partitions) > 0 && status.Kafka.Lag == 0
	})
}

// try runs a command that may fail.
func (s *shop) try(args ...string) (stdout string, status int) {
	s.t.Helper()
	var stderr bytes.Buffer
	cmd := s.Command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		s.must(err)
	} else if stderr.Len() > 0 {
		s.t.Logf("shelfrank %v: %s", args, &stderr)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// connect returns a connection of its own, since a dump changes its session's settings.
func (s *shop) connect() (conn *pgx.Conn, done func()) {
	conn, err := pgx.Connect(s.t.Context(), s.database)
	s.must(err)
	return conn, func() { s.must(conn.Close(s.t.Context())) }
}

func (s *shop) execute(statements string) {
	s.t.Helper()
	conn, done := s.connect()
	defer done()
	_, err := conn.Exec(s.t.Context(), statements)
	s.must(err)
}

// rows returns the result of a query as a JSON array.
func (s *shop) rows(query string) (rows string) {
	s.t.Helper()
	conn, done := s.connect()
	defer done()
	_, err := conn.Exec(s.t.Context(), `set time zone UTC`)
	s.must(err)
	s.must(conn.QueryRow(s.t.Context(), fmt.Sprintf(`select coalesce(json_agg(r), '[]')::text from (%s) r`, query)).Scan(&rows))
	return rows
}

func (s *shop) read(folder, name string) []byte {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(folder, name))
	s.must(err)
	return text
}

func (s *shop) write(folder, name string, text []byte) {
	s.t.Helper()
	s.must(os.WriteFile(filepath.Join(folder, name), text, 0o600))
}

func (s *shop) day(date string) time.Time {
	day, err := time.Parse(time.DateOnly, date)
	s.must(err)
	return day
}

func daysAgo(days int) string {
	return time.Now().In(shopZone).AddDate(0, 0, -days).Format(time.DateOnly)
}

func (s *shop) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
