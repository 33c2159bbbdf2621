// Package demo is a made-up outdoor shop. It sends its catalog, its history and live traffic through
// Kafka as any shop would, and serves its own product pictures.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/devstack"
)

const (
	historyDays = 60
	// liveVisitEvery is far busier than the history, so that today's boards can be seen to move.
	liveVisitEvery = 500 * time.Millisecond
	bookingTimeout = 5 * time.Minute
)

// catalogTime is the time of every catalog update. Among equal times the later arrival stands, so each
// start corrects the pictures' address, while any update that the user has sent is newer and stays.
var catalogTime = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// Demo is the shop at work on a running stack.
type Demo struct {
	shop        shop
	stack       *devstack.Stack
	kafka       *kgo.Client
	pictures    *http.Server
	picturesURL string
}

// Open starts serving the pictures. It sends nothing yet.
func Open(ctx context.Context, stack *devstack.Stack) (*Demo, error) {
	kafka, err := kgo.NewClient(kgo.SeedBrokers(stack.Kafka.Addr))
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		kafka.Close()
		return nil, fmt.Errorf("serve pictures: %w", err)
	}
	d := &Demo{shop: newShop(), stack: stack, kafka: kafka, picturesURL: "http://" + listener.Addr().String()}
	d.pictures = &http.Server{Handler: d.shop.pictures(), ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = d.pictures.Serve(listener) }() // until Close
	return d, nil
}

// Close stops serving the pictures.
func (d *Demo) Close() {
	_ = d.pictures.Close()
	d.kafka.Close()
}

// Fill sends the catalog and the part of the last 60 days that has not been sent before, and waits until
// the ledger has booked it all. It refuses a ledger that holds another shop.
func (d *Demo) Fill(ctx context.Context) error {
	zone, err := time.LoadLocation(d.stack.Timezone)
	if err != nil {
		return err
	}
	db, err := pgx.Connect(ctx, d.stack.DatabaseURL)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close(ctx) }()

	now := time.Now().In(zone)
	from := time.Date(now.Year(), now.Month(), now.Day()-historyDays, 0, 0, 0, 0, zone)
	filled, err := d.filledUntil(ctx, db)
	if err != nil {
		return err
	}
	if filled.After(from) {
		from = filled.In(zone)
	}
	sent, err := d.send(ctx, append(d.catalog(), d.shop.history(from, now)...))
	if err != nil {
		return err
	}
	if err := awaitBooking(ctx, db, sent); err != nil {
		return fmt.Errorf("wait for the consumer: %w", err)
	}
	return os.WriteFile(d.markPath(), []byte(now.Format(time.RFC3339Nano)), 0o600)
}

// markPath is the file that says that the folder is the demo's, and how far its history reaches.
func (d *Demo) markPath() string { return filepath.Join(d.stack.Dir, "demo") }

// filledUntil returns the time that the history reaches. On first use it marks the folder as the demo's.
func (d *Demo) filledUntil(ctx context.Context, db *pgx.Conn) (time.Time, error) {
	mark, err := os.ReadFile(d.markPath())
	if len(mark) > 0 {
		return time.Parse(time.RFC3339Nano, string(mark))
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return time.Time{}, err // nil for an empty mark, which an interrupted fill leaves
	}
	var inUse bool
	if err := db.QueryRow(ctx, "select exists (select from products)").Scan(&inUse); err != nil {
		return time.Time{}, fmt.Errorf("look for products: %w", err)
	}
	if inUse {
		return time.Time{}, fmt.Errorf("%s holds a shop's data, which made-up events would spoil: give the demo another --dir", d.stack.Dir)
	}
	return time.Time{}, os.WriteFile(d.markPath(), nil, 0o600)
}

func (d *Demo) catalog() []message {
	var messages []message
	for _, p := range slices.Concat(d.shop.products, d.shop.variants) {
		p.ImageURL = d.picturesURL + p.picturePath()
		messages = append(messages, message{Type: "PRODUCT_UPDATED", OccurredAt: catalogTime, Payload: p})
	}
	return messages
}

// Trade sends live traffic until ctx ends.
func (d *Demo) Trade(ctx context.Context) error {
	random := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	for ticks := time.Tick(liveVisitEvery); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case now := <-ticks:
			if _, err := d.send(ctx, d.shop.crowdAt(now, random).visit(now)); err != nil {
				return err
			}
		}
	}
}

func (d *Demo) send(ctx context.Context, messages []message) (kgo.ProduceResults, error) {
	records := make([]*kgo.Record, len(messages))
	for i, m := range messages {
		value, err := json.Marshal(m)
		if err != nil {
			return nil, err
		}
		records[i] = &kgo.Record{Topic: d.stack.Topics[0], Value: value}
		if _, ofOrder := m.Payload.(order); ofOrder {
			records[i].Topic = d.stack.Topics[len(d.stack.Topics)-1]
		}
	}
	sent := d.kafka.ProduceSync(ctx, records...)
	if err := sent.FirstErr(); err != nil {
		return nil, fmt.Errorf("send events: %w", err)
	}
	return sent, nil
}

// awaitBooking waits until the ledger's position in each partition has passed the records sent.
func awaitBooking(ctx context.Context, db *pgx.Conn, sent kgo.ProduceResults) error {
	type partition struct {
		topic  string
		number int32
	}
	last := map[partition]int64{}
	for _, result := range sent {
		p := partition{result.Record.Topic, result.Record.Partition}
		last[p] = max(last[p], result.Record.Offset)
	}
	ctx, cancel := context.WithTimeout(ctx, bookingTimeout)
	defer cancel()
	ticks := time.Tick(50 * time.Millisecond)
	for p, offset := range last {
		for booked := false; !booked; <-ticks {
			const passed = "select exists (select from positions where stream = $1 and partition = $2 and next_offset > $3)"
			if err := db.QueryRow(ctx, passed, p.topic, p.number, offset).Scan(&booked); err != nil {
				return err
			}
		}
	}
	return nil
}
