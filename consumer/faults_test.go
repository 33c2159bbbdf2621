package consumer

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func (r *rig) viewIn(topic, product string) {
	r.Helper()
	record := r.views(0, product, 1)[0]
	record.Topic = topic
	r.must(r.client().ProduceSync(r.Context(), record).FirstErr())
}

// endEpochAt makes the brokers say once that partition 0 lost its records from an offset on. kfake keeps them,
// so they stand for those that were written after the loss.
func (r *rig) endEpochAt(offset int64) {
	r.cluster.ControlKey(kmsg.OffsetForLeaderEpoch.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		response := request.ResponseKind().(*kmsg.OffsetForLeaderEpochResponse)
		response.Topics = []kmsg.OffsetForLeaderEpochResponseTopic{{
			Topic: r.topic, Partitions: []kmsg.OffsetForLeaderEpochResponseTopicPartition{{EndOffset: offset}},
		}}
		return response, nil, true
	})
}

// stalledPoller keeps a consumer from polling, and counts the records that its client buffers.
type stalledPoller struct {
	stall, stalled atomic.Bool
	resume         chan struct{}
	buffered       atomic.Int64
}

func (p *stalledPoller) OnPollStart(context.Context) {
	if p.stall.Swap(false) {
		p.stalled.Store(true)
		<-p.resume
	}
}

func (p *stalledPoller) OnFetchRecordBuffered(*kgo.Record) { p.buffered.Add(1) }

func TestRecordsThatArePolledWithALossAreBookedOnce(t *testing.T) {
	r := newRig(t, kfake.NumBrokers(2))
	r.view(0, "shoe", 100)
	poller := &stalledPoller{resume: make(chan struct{})}
	r.start(patientGroup, kgo.WithHooks(poller))
	r.awaitEnd()
	poller.stall.Store(true)
	testenv.Eventually(t, "the consumer is not polling", poller.stalled.Load)

	check := r.expectGaps(1, "from offset 90 on")
	r.endEpochAt(90)
	r.must(r.cluster.MoveTopicPartition(r.topic, 0, 1-r.cluster.LeaderFor(r.topic, 0)))
	testenv.Eventually(t, "the client has gone back", func() bool { return poller.buffered.Load() >= 110 })
	close(poller.resume)
	check()
	r.wantViews("shoe", 110)
}

func TestRecordsWrittenToAShortenedLogAreBooked(t *testing.T) {
	r := newRig(t)
	r.view(0, "shoe", 95)
	stop := r.start()
	r.awaitEnd()
	stop()
	r.exec(`update positions set next_offset = 100 where partition = 0`)

	check := r.expectGaps(1, "from offset 90 on")
	r.endEpochAt(90)
	r.start()
	check()
	r.wantViews("shoe", 95+5)
}

func TestAShortenedLogThatCannotSayWhereItPartsHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	r.view(0, "shoe", 95)
	stop := r.start()
	r.awaitEnd()
	stop()
	r.exec(`update positions set next_offset = 100 where partition = 0`)

	injected := r.cluster.Fault(kfake.Fault{
		Keys: []kmsg.Key{kmsg.OffsetForLeaderEpoch}, Topic: r.topic, Partitions: []int32{0}, Err: kerr.UnknownServerError, Count: -1,
	})
	r.view(1, "cap", 1)
	r.start()
	r.awaitViews("cap", 1)
	r.awaitLogged("UNKNOWN_SERVER_ERROR")
	injected.Remove()
	r.wantViews("shoe", 95)
}

func TestOneBadPartitionOrTopicHoldsUpNoOther(t *testing.T) {
	onPartitions := []kmsg.Key{kmsg.Metadata, kmsg.ListOffsets, kmsg.Fetch}
	for name, fault := range map[string]struct {
		kfake.Fault
		logged string
	}{
		"no leader":          {kfake.Fault{Keys: onPartitions, Partitions: []int32{0}, Err: kerr.LeaderNotAvailable}, "/0 has no leader"},
		"denied":             {kfake.Fault{Err: kerr.TopicAuthorizationFailed}, "TOPIC_AUTHORIZATION_FAILED"},
		"only Read denied":   {kfake.Fault{Keys: []kmsg.Key{kmsg.Fetch}, Err: kerr.TopicAuthorizationFailed}, "TOPIC_AUTHORIZATION_FAILED"},
		"missing":            {kfake.Fault{Keys: onPartitions, Err: kerr.UnknownTopicOrPartition}, "does not exist"},
		"a leader that errs": {kfake.Fault{Keys: onPartitions[1:], Partitions: []int32{0}, Err: kerr.KafkaStorageError}, "KAFKA_STORAGE_ERROR"},
	} {
		for when, later := range map[string]bool{"at the start": false, "later": true} {
			t.Run(name+", "+when, func(t *testing.T) {
				r := newRig(t)
				r.configure = func(c *Consumer) { c.Topics = append(c.Topics, "order-events") }
				r.view(0, "shoe", 3)
				if later {
					r.start()
					r.awaitEnd()
				}
				lasting := fault.Fault
				lasting.Topic, lasting.Count = r.topic, -1
				injected := r.cluster.Fault(lasting)
				if !later {
					r.start()
				}
				r.awaitLogged(fault.logged)
				r.viewIn("order-events", "hat")
				r.awaitViews("hat", 1)
				if fault.Partitions != nil {
					r.view(1, "cap", 1)
					r.awaitViews("cap", 1)
				}

				injected.Remove()
				r.view(0, "shoe", 2)
				r.wantViews("shoe", 5)
				if letters := r.number(`select count(*) from dead_letters`); letters != 0 {
					t.Errorf("%d dead letters", letters)
				}
			})
		}
	}
}

func TestAPartitionThatTheClientDropsIsPickedUpAgain(t *testing.T) {
	r := newRig(t)
	r.view(0, "shoe", 3)
	r.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetFetch}, Topic: r.topic, Err: kerr.TopicAuthorizationFailed})
	r.start()
	r.wantViews("shoe", 3)
}

func TestABatchTooLargeToDecompressIsAGap(t *testing.T) {
	r := newRig(t)
	r.view(0, "shoe", 1)
	r.view(0, strings.Repeat("x", 100_000), 1)
	r.view(0, "shoe", 1)
	check := r.expectGaps(1, "offsets 1 to 1 were not booked")
	r.start(kgo.MaxDecompressBatchBytes(50_000))
	check()
	r.wantViews("shoe", 2)
}

func TestItJoinsWhereBrokersWantALongerSessionTimeout(t *testing.T) {
	r := newRig(t, kfake.GroupMinSessionTimeout(30*time.Second))
	r.view(0, "shoe", 3)
	r.start()
	r.wantViews("shoe", 3)
}

func TestACompactedLogIsReadToItsEnd(t *testing.T) {
	r := newRig(t)
	r.must(r.cluster.DeleteTopic(r.topic))
	r.must(r.cluster.CreateTopic(r.topic, partitionCount, map[string]string{"cleanup.policy": "compact"}))
	stop := r.start()
	r.awaitEnd()
	stop()
	for i, record := range r.views(0, "shoe", 20) {
		if record.Key = []byte(strconv.Itoa(i)); i%2 == 1 {
			record.Key = []byte("shared")
		}
		r.must(r.producer.ProduceSync(t.Context(), record).FirstErr())
	}
	r.must(r.producer.ProduceSync(t.Context(), &kgo.Record{Topic: r.topic, Key: []byte("tombstone")}).FirstErr())
	r.cluster.Compact()

	r.start()
	r.wantViews("shoe", 10+1)
	if letters := r.number(`select count(*) from dead_letters`); letters != 0 {
		t.Errorf("%d dead letters", letters)
	}
}

// It is not parallel, since all consumers of a process share their troubles.
func TestARefusedSessionTimeoutIsATroubleThatNamesTheSetting(t *testing.T) {
	r := newSerialRig(t, kfake.GroupMinSessionTimeout(30*time.Second))
	r.configure = func(c *Consumer) { c.SessionTimeout = 10 * time.Second }
	r.start()
	testenv.Eventually(t, "the trouble is listed", func() bool {
		return slices.ContainsFunc(ops.Failures(), func(f ops.Failure) bool { return strings.Contains(f.Error, "10s: set --kafka-session-timeout") })
	})
}

func TestReadOnItsTopicAndGroupIsAllThatItNeeds(t *testing.T) {
	r := newRig(t)
	mayRead := func(resource kmsg.ACLResourceType) kfake.ACL {
		return kfake.ACL{Resource: resource, Name: r.topic, Pattern: kmsg.ACLResourcePatternTypeLiteral, Operation: kmsg.ACLOperationRead, Allow: true}
	}
	signIn := func(user string) kgo.Opt { return kgo.SASL(plain.Auth{User: user, Pass: "secret"}.AsMechanism()) }
	r.brokers = testenv.Kafka(t, kfake.SeedTopics(partitionCount, r.topic), kfake.EnableSASL(), kfake.EnableACLs(), kfake.Superuser("PLAIN", "admin", "secret"),
		kfake.User("PLAIN", "consumer", "secret", mayRead(kmsg.ACLResourceTypeTopic), mayRead(kmsg.ACLResourceTypeGroup)))
	r.producer = r.client(signIn("admin"))
	r.admin = kadm.NewClient(r.producer)
	r.view(0, "shoe", 3)
	r.configure = func(c *Consumer) { c.Topics = append(c.Topics, "order-events") } // which it may not read
	r.start(signIn("consumer"))
	r.wantViews("shoe", 3)
}

// It is not parallel, for the same reason as the test of the session timeout.
func TestFailedCommitsAreATroubleAndHoldUpNoBooking(t *testing.T) {
	r := newSerialRig(t)
	listed := func() bool {
		return slices.ContainsFunc(ops.Failures(), func(f ops.Failure) bool { return strings.Contains(f.Error, "OFFSET_METADATA_TOO_LARGE") })
	}
	injected := r.cluster.Fault(kfake.Fault{Keys: []kmsg.Key{kmsg.OffsetCommit}, Topic: r.topic, Err: kerr.OffsetMetadataTooLarge, Count: -1})
	r.view(0, "shoe", 3)
	r.start()
	r.wantViews("shoe", 3)
	testenv.Eventually(t, "the trouble is listed", listed)
	injected.Remove()
	testenv.Eventually(t, "the trouble is over", func() bool { return !listed() })
}
