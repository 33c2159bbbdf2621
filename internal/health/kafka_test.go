package health

import (
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func newKafkaChecker(t *testing.T, topics ...string) (Checker, *kfake.Cluster) {
	c, _ := newChecker(t)
	cluster := testenv.KafkaCluster(t)
	c.Kafka = must(kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.RecordPartitioner(kgo.ManualPartitioner())))
	t.Cleanup(c.Kafka.Close)
	c.Topics, c.Group = topics, "shelfrank"
	return c, cluster
}

func storePosition(t *testing.T, l *ledger.Ledger, position ledger.Position) {
	batch := l.NewBatch(ledger.Kafka)
	batch.Advance(ledger.Move{To: position})
	must(l.Book(t.Context(), batch))
}

func TestEachUnreadablePartOfKafkaIsNamedAndHidesNoOther(t *testing.T) {
	t.Parallel()
	c, cluster := newKafkaChecker(t, "catalog-events", "order-events", "mirrored")
	must(0, cluster.CreateTopic("mirrored", 1, nil))
	storePosition(t, c.Ledger, ledger.Position{Stream: "mirrored", Next: 4, StreamID: "the old cluster's"})
	must(c.Kafka.ProduceSync(t.Context(), &kgo.Record{Topic: "order-events"}).First())
	cluster.Fault(
		kfake.Fault{Topic: "order-events", Partitions: []int32{1}, Err: kerr.LeaderNotAvailable, Count: -1},
		kfake.Fault{Topic: "catalog-events", Err: kerr.TopicAuthorizationFailed, Count: -1},
		kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeGroups}, Err: kerr.GroupAuthorizationFailed, Count: -1})

	report := c.Check(t.Context())
	wantProblems(t, report, DefaultLimits, "order-events/1 has no leader", "catalog-events cannot be read: TOPIC_AUTHORIZATION_FAILED",
		"shelfrank positions set --topic mirrored", "GROUP_AUTHORIZATION_FAILED")
	if k := report.Kafka; !k.Up() || len(k.Partitions) != 2 || k.Lag != 1 {
		t.Errorf("want the two other partitions, with a lag of 1: %+v", k)
	}
}

func TestOnlyACompactedTopicWhoseOldRecordsWaitIsAProblem(t *testing.T) {
	t.Parallel()
	c, cluster := newKafkaChecker(t, "late", "in-time", "booked", "not-compacted", "secret")
	for _, topic := range c.Topics {
		policy, written := "compact,delete", time.Now().Add(-time.Hour)
		switch topic {
		case "not-compacted":
			policy = "delete"
		case "in-time":
			written = time.Now().Add(10 * time.Minute) // still young on a slow machine
		}
		must(0, cluster.CreateTopic(topic, 1, map[string]string{"cleanup.policy": policy}))
		must(c.Kafka.ProduceSync(t.Context(), &kgo.Record{Topic: topic, Key: []byte("a"), Timestamp: written}).First())
	}
	storePosition(t, c.Ledger, ledger.Position{Stream: "booked", Next: 1})
	cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.DescribeConfigs}, Resource: "secret", Err: kerr.TopicAuthorizationFailed, Count: -1})

	report := c.Check(t.Context())
	wantProblems(t, report, DefaultLimits, "the topic late is compacted")
	if k := report.Kafka; !slices.Equal(k.Compactable, []string{"late"}) || !slices.Equal(k.CompactionUnknown, []string{"secret"}) {
		t.Errorf("%+v", k)
	}

	// kfake does not know this setting.
	cluster.ControlKey(kmsg.DescribeConfigs.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		response := request.ResponseKind().(*kmsg.DescribeConfigsResponse)
		response.Resources = []kmsg.DescribeConfigsResponseResource{{ResourceName: "late", Configs: []kmsg.DescribeConfigsResponseResourceConfig{
			{Name: "cleanup.policy", Value: new("compact")}, {Name: "min.compaction.lag.ms", Value: new("86400000")},
		}}}
		return response, nil, true
	})
	c.Topics = []string{"late"}
	if k := c.Check(t.Context()).Kafka; len(k.Compactable)+len(k.CompactionUnknown) > 0 {
		t.Errorf("with a day until compaction: %+v", k)
	}
}
