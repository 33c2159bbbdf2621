//go:build chaos

package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/model"
	"github.com/shelfrank/shelfrank/internal/ops"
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

// traffic is what a shop sends to Kafka. Its methods are for one goroutine at a time.
type traffic struct {
	shop      *shop
	kafka     *kgo.Client
	random    *rand.Rand
	generator *model.Generator

	sent       []*model.Event // by the number in a record's key; nil for a record that must be rejected
	ticks      int
	nextParent int
	flockOrder string // to be cancelled next
}

func newTraffic(s *shop, seed uint64) *traffic {
	kafka, err := kgo.NewClient(kgo.SeedBrokers(s.Kafka.Addr), kgo.RecordPartitioner(kgo.RoundRobinPartitioner()),
		// A retry may write a record twice. The model is given what the log holds.
		kgo.DisableIdempotentWrite(), kgo.MaxBufferedRecords(1<<20), kgo.MetadataMinAge(time.Second))
	s.must(err)
	s.t.Cleanup(kafka.Close)
	return &traffic{shop: s, kafka: kafka, random: rand.New(rand.NewPCG(seed, 2)), generator: model.NewGenerator(seed, products, historyDays*24*time.Hour)}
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
		tr.send(tr.twinOrder(now.AddDate(0, 0, -i%historyDays), 0))
	}
	tr.awaitBooked()
}

// flow sends about 200 events a second until ctx ends.
func (tr *traffic) flow(ctx context.Context) {
	for ops.Sleep(ctx, tick) == nil {
		tr.step()
	}
}

func (tr *traffic) burst(ticks int) {
	for range ticks {
		tr.step()
	}
}

func (tr *traffic) step() {
	now := time.Now()
	tr.ticks++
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
	tr.send(model.Event{Type: model.Viewed, At: now.Truncate(time.Microsecond), Product: model.ProductID(tr.random.IntN(products))})
	tr.send(tr.twinOrder(now.AddDate(0, 0, -tr.random.IntN(2)*tr.random.IntN(historyDays)), 0))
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
		tr.send(model.Event{Type: model.Cancelled, At: now, Order: tr.flockOrder})
		tr.flockOrder = ""
	}
}

func (tr *traffic) twinOrder(at time.Time, flock int) model.Event {
	e := model.Event{Type: model.Ordered, At: at.Truncate(time.Microsecond), Order: fmt.Sprint("twins-", len(tr.sent))}
	e.Items = []model.Item{{Product: firstTwin, FinalAmount: "25"}, {Product: secondTwin, FinalAmount: "25"}}
	for i := range flock {
		e.Items = append(e.Items, model.Item{Product: fmt.Sprint("twin-m", i)})
	}
	return e
}

func (tr *traffic) send(e model.Event) { tr.produce(&e, e.JSON()) }

func (tr *traffic) produce(e *model.Event, value string) {
	record := kgo.KeyStringRecord(strconv.Itoa(len(tr.sent)), value)
	record.Topic = tr.shop.Topics[tr.random.IntN(len(tr.shop.Topics))]
	tr.sent = append(tr.sent, e)
	tr.kafka.Produce(context.Background(), record, nil) // delivered finds any that failed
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
		s.must(s.awaitSQL(s.t.Context(), fmt.Sprintf("%s/%d is booked up to %d", end.Topic, end.Partition, end.Offset),
			`select coalesce(max(next_offset), 0) = $3 from positions where stream = $1 and partition = $2`, end.Topic, end.Partition, end.Offset))
	})
}

// delivered reads Kafka back, and returns its events and where its bad records are.
func (tr *traffic) delivered() (events []model.Event, rejected []string) {
	s := tr.shop
	left := int64(0)
	tr.ends().Each(func(end kadm.ListedOffset) { left += end.Offset })
	reader, err := kgo.NewClient(kgo.SeedBrokers(s.Kafka.Addr), kgo.ConsumeTopics(s.Topics...))
	s.must(err)
	defer reader.Close()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	seen := map[int]bool{}
	for left > 0 {
		fetches := reader.PollFetches(ctx)
		s.must(fetches.Err())
		for record := range fetches.RecordsAll() {
			number, err := strconv.Atoi(string(record.Key))
			s.must(err)
			left, seen[number] = left-1, true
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
	return events, rejected
}
