package feeds_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// topic is a shop whose feed goes to Kafka. It shows plainly which values are sent, so the rules for values are tested on it.
type topic struct {
	*shop
	cluster *kfake.Cluster
	reader  *kgo.Client
}

func feedKafka(t *testing.T, f feeds.Feed) topic {
	t.Parallel()
	s, cluster := newShop(t), testenv.KafkaCluster(t, kfake.SeedTopics(1, "values"))
	s.StopClock(s.Now)
	s.syncer.Kafka = connect.Kafka{Brokers: cluster.ListenAddrs(), Topics: ts.Topics}
	f.To, f.Topic = feeds.Kafka, "values"
	s.add(f)
	reader, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ConsumeTopics("values"))
	s.Must(err)
	t.Cleanup(reader.Close)
	return topic{s, cluster, reader}
}

func (k topic) read(count int) map[string]float64 {
	k.t.Helper()
	values := map[string]float64{}
	for len(values) < count {
		fetches := k.reader.PollFetches(k.t.Context())
		k.Must(fetches.Err())
		for _, record := range fetches.Records() {
			var got struct {
				ProductID string
				Value     float64
			}
			k.Must(json.Unmarshal(record.Value, &got))
			k.Expect("the key", string(record.Key), got.ProductID)
			values[got.ProductID] = got.Value
		}
	}
	return values
}

func (k topic) sent() map[string]float64 { return k.read(k.sync().Applied) }

func (k topic) expectSent(what, want string) {
	k.t.Helper()
	k.Expect(what, strings.TrimPrefix(fmt.Sprint(k.sent()), "map"), want)
}

func TestOnlyChangesAreSentUntilADayHasPassed(t *testing.T) {
	k := feedKafka(t, feeds.Feed{Exact: true})
	ofA := k.sell(2, "A")
	k.sell(3, "B")
	k.sell(1, "too few")
	k.expectSent("at first", "[A:2 B:3 too few:0]")
	k.expectSent("without a change", "[]")
	k.cancel(ofA)
	k.expectSent("after a cancel", "[A:0]")

	result, err := k.try(true)
	k.Must(err)
	k.Expect("in full", fmt.Sprint(k.read(result.Applied)), "map[A:0 B:3 too few:0]")
	k.SQL(`update feeds set resent_at = now() - interval '23 hours 59 minutes'`) // a daily schedule may be a moment early
	k.expectSent("after a day", "[A:0 B:3 too few:0]")
	k.expectSent("after that", "[]")
}

func TestValuesThatAreNotOnRecordAreSetToZero(t *testing.T) {
	k := feedKafka(t, feeds.Feed{List: "popular", Exact: true})
	k.sell(2, "A")
	k.Book(ts.View("B", k.Now))
	k.Expect("the products of the first feed", fmt.Sprint(len(k.sent())), "2")
	k.Must(feeds.Store{Pool: k.Pool}.Remove(t.Context(), "feed"))
	k.add(feeds.Feed{To: feeds.Kafka, Topic: "values", Exact: true})
	k.expectSent("by the feed that replaces it", "[A:2 B:0]")

	// The backup is of a time before the topic was told that B sells.
	k.SQL(`create table backup as select * from feed_pages`)
	ofB := k.sell(3, "B")
	k.expectSent("after the backup", "[B:3]")
	k.cancel(ofB)
	k.SQL(`delete from feed_pages`)
	k.SQL(`insert into feed_pages select * from backup`)
	result, err := k.try(true)
	k.Must(err)
	k.Expect("in full after the restore", fmt.Sprint(k.read(result.Applied)), "map[A:2 B:0]")
}

func TestErasingAUserTakesBackWhatTheirLikesGave(t *testing.T) {
	k := feedKafka(t, feeds.Feed{List: "most-wished", Exact: true})
	k.Book(ts.Like("A", "ann", k.Now), ts.Like("B", "ann", k.Now), ts.Like("B", "bob", k.Now))
	k.expectSent("at first", "[A:1 B:2]")
	if status, printed := k.Run("erase", "--user", "ann", "--yes", "--no-wait"); status != 0 {
		t.Fatal(printed)
	}
	k.expectSent("after the erasure", "[A:0 B:1]")
}

func TestDecayAloneSendsNothing(t *testing.T) {
	k := feedKafka(t, feeds.Feed{})
	for i, id := range numbered(40) {
		k.sell(2+i, id)
	}
	_, err := k.Ledger.SetList(t.Context(), "best-sellers", ranking.ListChange{HalfLife: "7"}, "test")
	k.Must(err)
	first := k.sent()
	for _, days := range []int{1, 1, 5, 300} {
		k.StopClock(k.Now.AddDate(0, 0, days))
		k.expectSent(fmt.Sprint("on ", k.Today), "[]")
	}
	k.sell(2, "new")
	if got := k.sent()["new"]; got <= first["p39"] {
		t.Errorf("two orders of today have the value %v, and 41 of ten months ago %v", got, first["p39"])
	}
	k.StopClock(k.Now.Add(100 * 24 * time.Hour))
	if got := slices.Collect(maps.Values(k.sent())); len(got) != 40 || slices.Max(got) != 0 {
		t.Errorf("once their orders have left the year, 40 products were to get 0: %v", got)
	}
}

func TestVariantsStockAndSegments(t *testing.T) {
	for name, c := range map[string]struct {
		feed        feeds.Feed
		want, later string
	}{
		"together":  {feeds.Feed{}, "[hat:2 large:5 shoe:5 small:5]", "[hat:0]"},
		"apart":     {feeds.Feed{Apart: true}, "[hat:2 large:2 shoe:0 small:3]", "[hat:0]"},
		"in Sweden": {feeds.Feed{Segments: []string{"market:se"}}, "[hat:0 large:0 shoe:3 small:3]", "[]"},
	} {
		t.Run(name, func(t *testing.T) {
			c.feed.Exact = true
			k, sweden := feedKafka(t, c.feed), oracle.Segment{"market": "se"}
			inSweden := append(k.ordersOf(3, "small"), ts.Update("large", k.Now, ts.Fields{"inStock": false}))
			for i := range inSweden {
				inSweden[i].Segment = sweden
			}
			k.Book(ts.Update("small", k.Now, ts.Fields{"parentId": "shoe"}), ts.Update("large", k.Now, ts.Fields{"parentId": "shoe"}))
			k.Book(inSweden...)
			k.sell(2, "large", "hat")
			k.expectSent("at first", c.want)
			k.Book(ts.Update("hat", k.Now, ts.Fields{"inStock": false}))
			k.expectSent("once the hat is sold out", c.later)
		})
	}
}

func TestAFullSyncGoesOnFromWhereItFailed(t *testing.T) {
	const products = 12_000 // two batches
	k := feedKafka(t, feeds.Feed{List: "popular"})
	var views []oracle.Event
	for _, id := range numbered(products) {
		views = append(views, ts.View(id, k.Now))
	}
	k.Book(views...)
	k.cluster.ControlKey(int16(kmsg.Produce), func(request kmsg.Request) (kmsg.Response, error, bool) {
		var firstBatchDone bool
		if err := k.Pool.QueryRow(t.Context(), `select resend_from > 0 from feeds`).Scan(&firstBatchDone); err != nil || !firstBatchDone {
			return nil, nil, false
		}
		produce := request.(*kmsg.ProduceRequest)
		refusal := produce.ResponseKind().(*kmsg.ProduceResponse)
		refusal.Topics = []kmsg.ProduceResponseTopic{{
			Topic: produce.Topics[0].Topic, TopicID: produce.Topics[0].TopicID,
			Partitions: []kmsg.ProduceResponseTopicPartition{{ErrorCode: kerr.TopicAuthorizationFailed.Code}},
		}}
		return refusal, nil, true
	})
	failed, err := k.try(false)
	k.expectError("the first sync", err, "TOPIC_AUTHORIZATION_FAILED")
	if rest := k.sync().Applied; failed.Applied == 0 || failed.Applied+rest != products {
		t.Errorf("sent %d and then %d of %d", failed.Applied, rest, products)
	}
	k.read(products)
}

func TestAFeedNamesWhatItLacks(t *testing.T) {
	k := feedKafka(t, feeds.Feed{})
	k.sell(2, "A")
	for change, want := range map[string]string{
		`{"topic":"order-events"}`:               "carries the shop's events",
		`{"list":"deleted"}`:                     `no list is called "deleted"`,
		`{"secretEnv":"NOT_SET_FOR_THE_WORKER"}`: "the worker has no variable NOT_SET_FOR_THE_WORKER",
	} {
		was := k.SQL(`select definition from feeds`)
		k.SQL(`update feeds set definition = definition || $1::jsonb`, change)
		_, err := k.try(false)
		k.expectError(change, err, want)
		k.SQL(`update feeds set definition = $1::jsonb`, was)
	}
}
