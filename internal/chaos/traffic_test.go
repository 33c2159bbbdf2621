//go:build chaos

package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/partitions"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
)

// The twins are only ever ordered together, so they tie on every whole board. The flock, which is now and then
// ordered with them, is numbered between the two: it is more than one write to Redis or one part of a build holds.
const (
	firstTwin, secondTwin = "twin-a", "twin-z"
	flockSize             = 5200
)

const (
	products    = 300
	historyDays = 9
	tick        = 50 * time.Millisecond
	flockTicks  = 60
	// A new parent makes every build under way sum its board in one step, so a steady stream would leave partitions untested.
	parentTicks = 200
)

// compactedTopic gets the twins' orders, each twice under one key. It gets nothing that would be missed if a repeat went.
const (
	compactedTopic = "twin-orders"
	partitionCount = 3 // as the stack makes them
)

var plainTopics = []string{"catalog-events", "order-events"}

// traffic is what a shop sends to Kafka. Its methods are for one goroutine at a time, but for whilePaused.
type traffic struct {
	stepping sync.Mutex

	shop      *shop
	kafka     *kgo.Client
	random    *rand.Rand
	generator *oracle.Generator

	sent       []*oracle.Event // by the number in a record's key; nil for a record that must be rejected
	ticks      int
	nextParent int
	flockOrder string // to be cancelled next

	truncated []int    // the numbers of records that Kafka lost after they were booked
	gaps      []string // the dead letters that must report those losses
}

func newTraffic(s *shop, seed uint64) *traffic {
	kafka, err := newProducer(s.Kafka.Addr)
	s.must(err)
	tr := &traffic{shop: s, kafka: kafka, random: rand.New(rand.NewPCG(seed, 2)), generator: oracle.NewGenerator(seed, products, historyDays*24*time.Hour).WithMarkets()}
	s.t.Cleanup(func() { tr.kafka.Close() })
	return tr
}

func newProducer(brokers ...string) (*kgo.Client, error) {
	return kgo.NewClient(kgo.SeedBrokers(brokers...), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		// A retry may write a record twice. The oracle is given what the log holds.
		kgo.DisableIdempotentWrite(), kgo.MaxBufferedRecords(1<<20), kgo.MetadataMinAge(250*time.Millisecond))
}

// whilePaused runs do while Kafka has all that was sent, and the flow sends no more.
func (tr *traffic) whilePaused(ctx context.Context, do func() error) error {
	tr.stepping.Lock()
	defer tr.stepping.Unlock()
	if err := await(ctx, "Kafka has every record", tr.kafka.Flush); err != nil {
		return err
	}
	return do()
}

// open sends a history, and waits until it is booked.
func (tr *traffic) open() {
	now := time.Now()
	tr.send(tr.twinOrder(now, flockSize))
	tr.awaitBooked()
	for _, e := range tr.generator.Events(2000, now) {
		tr.send(e)
	}
	for i := range 40 * historyDays {
		tr.sendTwice(tr.twinOrder(now.AddDate(0, 0, -i%historyDays), 0))
	}
	tr.awaitBooked()
}

// flow sends about 200 events a second until ctx ends.
func (tr *traffic) flow(ctx context.Context) {
	for ops.Sleep(ctx, tick) == nil {
		tr.step()
	}
}

// changeRates sets a rate every few seconds until ctx ends, while orders are booked at it. It finishes its last change.
func (s *shop) changeRates(ctx context.Context) {
	random, rates := rand.New(rand.NewPCG(*seed, 4)), oracle.NewGenerator(*seed, 0, 0)
	for turn := 0; ops.Sleep(ctx, 5*time.Second) == nil; turn++ {
		currency, rate := oracle.ForeignCurrencies[turn%len(oracle.ForeignCurrencies)], rates.Rate()
		from := s.calendar.Day(time.Now()) - ranking.Day(random.IntN(historyDays))
		if err := await(s.t.Context(), "the rate is set", func(ctx context.Context) error { return s.markets.SetRate(ctx, currency, from, rate) }); err != nil {
			s.find("rates: %v", err)
		}
	}
}

func (tr *traffic) burst(ticks int) {
	for range ticks {
		tr.step()
	}
}

func (tr *traffic) step() {
	tr.stepping.Lock()
	defer tr.stepping.Unlock()
	now := time.Now()
	tr.ticks++
	if tr.ticks%parentTicks == 0 { // among the best sellers, which share many orders
		parent := oracle.ProductID(tr.random.IntN(6))
		tr.send(oracle.Event{Type: oracle.Updated, At: now.Truncate(time.Microsecond), Product: oracle.ProductID(tr.random.IntN(6)), Fields: map[string]any{"parentId": parent}})
	}
	for _, e := range tr.generator.Events(8, now) {
		if _, movesVariant := e.Fields["parentId"]; movesVariant {
			if tr.ticks < tr.nextParent {
				continue
			}
			tr.nextParent = tr.ticks + parentTicks
		}
		tr.send(e)
	}
	// Nothing but the positions keeps a view without an id from counting twice.
	tr.send(oracle.Event{Type: oracle.Viewed, At: now.Truncate(time.Microsecond), Product: oracle.ProductID(tr.random.IntN(products))})
	// This one comes twice, often to two consumers, which must each learn what the other has seen.
	view := oracle.Event{Type: oracle.Viewed, At: now.Truncate(time.Microsecond), Product: oracle.ProductID(tr.random.IntN(products))}
	view.ID, view.Visitor = fmt.Sprint("tracked-", tr.ticks), []string{"", "guest"}[tr.random.IntN(2)]
	tr.send(view)
	tr.send(view)
	tr.sendTwice(tr.twinOrder(now.AddDate(0, 0, -tr.random.IntN(2)*tr.random.IntN(historyDays)), 0))
	if tr.random.IntN(20) == 0 {
		tr.produce(nil, `{"eventType":"PRODUCT_LIKED","productId":"no user"}`)
	}
	switch {
	case tr.ticks%flockTicks != 0:
	case tr.flockOrder == "":
		order := tr.twinOrder(now, flockSize)
		tr.flockOrder = order.Order
		tr.send(order)
	default:
		tr.send(oracle.Event{Type: oracle.Cancelled, At: now, Order: tr.flockOrder})
		tr.flockOrder = ""
	}
}

func (tr *traffic) twinOrder(at time.Time, flock int) oracle.Event {
	e := oracle.Event{Type: oracle.Ordered, At: at.Truncate(time.Microsecond), Order: fmt.Sprint("twins-", len(tr.sent))}
	e.Items = []oracle.Item{{Product: firstTwin, FinalAmount: "25"}, {Product: secondTwin, FinalAmount: "25"}}
	if flock == 0 {
		e.Segment, e.Currency = oracle.Segment{"market": "de"}, "EUR"
	}
	for i := range flock {
		e.Items = append(e.Items, oracle.Item{Product: fmt.Sprint("twin-m", i)})
	}
	return e
}

func (tr *traffic) send(e oracle.Event) { tr.produce(&e, e.JSON()) }

func (tr *traffic) sendTwice(e oracle.Event) {
	record := tr.newRecord(&e, e.JSON(), partitions.ID{Topic: compactedTopic, Partition: tr.random.Int32N(partitionCount)})
	for _, sent := range []kgo.Record{*record, *record} {
		tr.kafka.Produce(context.Background(), &sent, nil)
	}
}

// sendViews writes views without an id to one partition, and waits until Kafka has them.
func (tr *traffic) sendViews(ctx context.Context, kafka *kgo.Client, to partitions.ID, count int) error {
	var records []*kgo.Record
	for i := range count {
		e := oracle.Event{Type: oracle.Viewed, At: time.Now().Truncate(time.Microsecond), Product: oracle.ProductID(i)}
		records = append(records, tr.newRecord(&e, e.JSON(), to))
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return kafka.ProduceSync(ctx, records...).FirstErr()
}

func (tr *traffic) produce(e *oracle.Event, value string) {
	to := partitions.ID{Topic: plainTopics[tr.random.IntN(len(plainTopics))], Partition: tr.random.Int32N(partitionCount)}
	tr.kafka.Produce(context.Background(), tr.newRecord(e, value, to), nil) // delivered finds any that failed
}

func (tr *traffic) newRecord(e *oracle.Event, value string, to partitions.ID) *kgo.Record {
	record := kgo.KeyStringRecord(strconv.Itoa(len(tr.sent)), value)
	record.Topic, record.Partition = to.Topic, to.Partition
	tr.sent = append(tr.sent, e)
	return record
}

// ends waits until Kafka has all that was sent, and returns where its logs end.
func (tr *traffic) ends() (ends kadm.ListedOffsets) {
	s := tr.shop
	s.must(await(s.t.Context(), "Kafka has every record", func(ctx context.Context) (err error) {
		if err := tr.kafka.Flush(ctx); err != nil {
			return err
		}
		ends, err = kadm.NewClient(tr.kafka).ListEndOffsets(ctx, s.Topics...)
		return errors.Join(err, ends.Error())
	}))
	return ends
}

func (tr *traffic) awaitBooked() {
	s := tr.shop
	tr.ends().Each(func(end kadm.ListedOffset) {
		s.must(s.awaitPosition(s.t.Context(), partitions.ID{Topic: end.Topic, Partition: end.Partition}, end.Offset))
	})
}

func (s *shop) awaitPosition(ctx context.Context, id partitions.ID, offset int64) error {
	return s.awaitSQL(ctx, fmt.Sprintf("%s is booked up to %d", id, offset),
		`select coalesce(max(next_offset), 0) = $3 from positions where stream = $1 and partition = $2`, id.Topic, id.Partition, offset)
}

// delivered reads Kafka back. It returns the events that it holds or was made to lose, and the dead letters to expect.
func (tr *traffic) delivered() (events []oracle.Event, rejected []string) {
	s := tr.shop
	left := map[partitions.ID]int64{}
	tr.ends().Each(func(end kadm.ListedOffset) {
		if end.Offset > 0 {
			left[partitions.ID{Topic: end.Topic, Partition: end.Partition}] = end.Offset
		}
	})
	reader, err := kgo.NewClient(kgo.SeedBrokers(s.Kafka.Addr), kgo.ConsumeTopics(s.Topics...))
	s.must(err)
	defer reader.Close()
	ctx, cancel := context.WithTimeout(s.t.Context(), timeout)
	defer cancel()
	seen := map[int]bool{}
	for _, number := range tr.truncated {
		events, seen[number] = append(events, *tr.sent[number]), true
	}
	for len(left) > 0 {
		fetches := reader.PollFetches(ctx)
		s.must(fetches.Err())
		for record := range fetches.RecordsAll() {
			number, err := strconv.Atoi(string(record.Key))
			s.must(err)
			seen[number] = true
			if id := (partitions.ID{Topic: record.Topic, Partition: record.Partition}); record.Offset+1 == left[id] {
				delete(left, id)
			}
			if e := tr.sent[number]; e != nil {
				events = append(events, *e)
			} else {
				rejected = append(rejected, fmt.Sprintf("%s/%d@%d", record.Topic, record.Partition, record.Offset))
			}
		}
	}
	if len(seen) != len(tr.sent) {
		s.t.Fatalf("the broker holds %d of the %d records that were sent", len(seen), len(tr.sent))
	}
	return events, append(rejected, tr.gaps...)
}
