package consumer

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

// logs holds what every consumer of the test binary has logged. Tests find their own lines by topic.
var logs lockedBuffer

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(line)
}

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.NewTextHandler(&logs, nil)))
	os.Exit(m.Run())
}

const partitionCount = 3

// rig is a ledger and a broker with one topic, which is named like no other test's.
type rig struct {
	*testing.T
	topic, databaseURL string
	pool               *pgxpool.Pool
	cluster            *kfake.Cluster
	brokers            []string
	configure          func(*Consumer) // changes the consumers that are started next
	producer           *kgo.Client
	admin              *kadm.Client
}

func newRig(t *testing.T, options ...kfake.Opt) *rig {
	t.Parallel()
	return newSerialRig(t, options...)
}

func newSerialRig(t *testing.T, options ...kfake.Opt) *rig {
	r := &rig{T: t, topic: testenv.Namespace(t), databaseURL: testenv.Postgres(t), configure: func(*Consumer) {}}
	r.pool = r.openPool()
	_, err := postgres.Migrate(t.Context(), r.pool)
	r.must(err)
	r.newCluster(options...)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(strings.Join(r.logged(""), ""))
		}
	})
	return r
}

// newCluster leaves the rig with new brokers, and its topic empty.
func (r *rig) newCluster(options ...kfake.Opt) {
	r.cluster = testenv.KafkaCluster(r, options...)
	r.brokers = r.cluster.ListenAddrs()
	r.producer = r.client()
	r.admin = kadm.NewClient(r.producer)
	r.createTopic()
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) openPool() *pgxpool.Pool {
	pool, err := postgres.Open(r.Context(), r.databaseURL)
	r.must(err)
	r.Cleanup(pool.Close)
	return pool
}

func (r *rig) client(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(r.brokers...), kgo.RecordPartitioner(kgo.ManualPartitioner()))...)
	r.must(err)
	r.Cleanup(client.Close)
	return client
}

func (r *rig) createTopic() {
	_, err := r.admin.CreateTopic(r.Context(), partitionCount, 1, nil, r.topic)
	r.must(err)
}

func (r *rig) openLedger() *ledger.Ledger {
	l, err := ledger.Open(r.Context(), r.openPool(), ledger.Shop{Timezone: "UTC"})
	r.must(err)
	return l
}

func (r *rig) exec(statements string) {
	r.Helper()
	_, err := r.pool.Exec(r.Context(), statements)
	r.must(err)
}

// start runs a consumer until stop is called or the test ends.
func (r *rig) start(options ...kgo.Opt) (stop func()) {
	c := &Consumer{
		Ledger: r.openLedger(), Live: live.New(testenv.Redis(r), r.topic), Group: r.topic, Topics: []string{r.topic},
		Kafka: append(options, kgo.SeedBrokers(r.brokers...)),
	}
	r.configure(c)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { c.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	r.Cleanup(stop)
	return stop
}

// views returns views without an id, which only the positions keep from counting twice.
func (r *rig) views(partition int32, product string, count int) (records []*kgo.Record) {
	for range count {
		records = append(records, &kgo.Record{Topic: r.topic, Partition: partition, Value: fmt.Appendf(nil, `{"eventType":"PRODUCT_VIEWED","productId":%q}`, product)})
	}
	return records
}

func (r *rig) view(partition int32, product string, count int) {
	r.Helper()
	r.must(r.producer.ProduceSync(r.Context(), r.views(partition, product, count)...).FirstErr())
}

func (r *rig) number(query string, args ...any) (n int) {
	r.Helper()
	r.must(r.pool.QueryRow(r.Context(), query, args...).Scan(&n))
	return n
}

func (r *rig) viewsOf(product string) int {
	return r.number(`select coalesce(sum(view_count), 0) from product_metrics where product_id = $1`, product)
}

// awaitEnd waits until every stored position is at the end of its log.
func (r *rig) awaitEnd() {
	r.Helper()
	ends, err := r.admin.ListEndOffsets(r.Context(), r.topic)
	r.must(err)
	r.must(ends.Error())
	ends.Each(func(end kadm.ListedOffset) {
		testenv.Eventually(r, fmt.Sprintf("partition %d is booked up to %d", end.Partition, end.Offset), func() bool {
			return r.number(`select count(*) from positions where stream = $1 and partition = $2 and next_offset = $3`, r.topic, end.Partition, end.Offset) == 1
		})
	})
}

func (r *rig) wantViews(product string, want int) {
	r.Helper()
	r.awaitEnd()
	if got := r.viewsOf(product); got != want {
		r.Errorf("%s has %d views, want %d", product, got, want)
	}
}

func (r *rig) awaitViews(product string, want int) {
	r.Helper()
	testenv.Eventually(r, fmt.Sprintf("%s has %d views", product, want), func() bool { return r.viewsOf(product) >= want })
}

func (r *rig) awaitLogged(text string) {
	r.Helper()
	testenv.Eventually(r, "the log says: "+text, func() bool { return len(r.logged(text)) > 0 })
}

// logged returns the log lines that name the topic and hold some text.
func (r *rig) logged(text string) (lines []string) {
	logs.mu.Lock()
	defer logs.mu.Unlock()
	for line := range strings.Lines(logs.text.String()) {
		if strings.Contains(line, r.topic) && strings.Contains(line, text) {
			lines = append(lines, line)
		}
	}
	return lines
}
