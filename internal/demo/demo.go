// Package demo is a made-up outdoor shop with three markets and an app. It sends its catalog, its history and
// live traffic through Kafka as any shop would, and serves its own storefront and product pictures.
package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/devstack"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/schedules"
	"github.com/shelfrank/shelfrank/workflows"
)

const (
	usualAddr   = "127.0.0.1:8088"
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
	// URL is the address of the storefront, which also serves the pictures.
	URL string

	shop     shop
	currency string
	stack    *devstack.Stack
	kafka    *kgo.Client
	site     *http.Server
	trading  sync.WaitGroup
}

// Start returns once the shop's history is booked and its weekly and monthly boards are built, by the
// stack's own consumer and worker. Live traffic then goes on until Close.
func Start(ctx context.Context, stack *devstack.Stack, namespace workflows.Namespace, freePort bool) (*Demo, error) {
	kafka, err := kgo.NewClient(kgo.SeedBrokers(stack.Kafka.Addr))
	if err != nil {
		return nil, err
	}
	listener, err := listen(ctx, freePort)
	if err != nil {
		kafka.Close()
		return nil, fmt.Errorf("serve the storefront: %w", err)
	}
	d := &Demo{shop: newShop(), stack: stack, kafka: kafka, URL: "http://" + listener.Addr().String()}
	// The roles inherit the variable, and would reject any other currency.
	d.currency = cmp.Or(os.Getenv("SHELFRANK_CURRENCY"), "EUR")
	d.site = &http.Server{Handler: d.storefront("http://" + stack.HTTPAddr), ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = d.site.Serve(listener) }() // until Close

	if err = d.fill(ctx); err == nil {
		err = d.buildBoards(ctx, namespace)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	d.trading.Go(func() { d.trade(ctx) })
	return d, nil
}

// listen takes the storefront's usual port, or any other if that is taken or not wanted.
func listen(ctx context.Context, freePort bool) (net.Listener, error) {
	var config net.ListenConfig
	if !freePort {
		if listener, err := config.Listen(ctx, "tcp", usualAddr); err == nil {
			return listener, nil
		}
	}
	return config.Listen(ctx, "tcp", "127.0.0.1:0")
}

// Close stops the traffic and the storefront.
func (d *Demo) Close() {
	_ = d.site.Close()
	d.kafka.Close()
	d.trading.Wait()
}

// fill sends the catalog and the part of the last 60 days that has not been sent before, and waits until
// the ledger has booked it all. It refuses a ledger that holds another shop.
func (d *Demo) fill(ctx context.Context) error {
	zone, err := time.LoadLocation(d.stack.Timezone)
	if err != nil {
		return err
	}
	db, err := postgres.Open(ctx, d.stack.DatabaseURL)
	if err != nil {
		return err
	}
	defer db.Close()

	now := time.Now().In(zone)
	from := time.Date(now.Year(), now.Month(), now.Day()-historyDays, 0, 0, 0, 0, zone)
	filled, err := d.filledUntil(ctx, db)
	if err != nil {
		return err
	}
	if err := d.setRate(ctx, db); err != nil {
		return fmt.Errorf("set the rate of the pound: %w", err)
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
func (d *Demo) filledUntil(ctx context.Context, db *pgxpool.Pool) (time.Time, error) {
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
		p.ImageURL = d.URL + p.picturePath()
		p.LaunchedAt = p.launch(time.Now())
		messages = append(messages, message{Type: "PRODUCT_UPDATED", OccurredAt: catalogTime, Payload: p})
	}
	return append(messages, d.shop.marketCatalog()...)
}

func (d *Demo) buildBoards(ctx context.Context, namespace workflows.Namespace) error {
	temporal, err := connect.Temporal{Address: d.stack.Temporal.Addr}.Client()
	if err != nil {
		return err
	}
	defer temporal.Close()
	if _, err := schedules.RefreshNow(ctx, temporal, namespace, "the demo's history"); err != nil {
		return fmt.Errorf("build boards: %w", err)
	}
	return nil
}

// trade sends live traffic until ctx ends or the client is closed. While Kafka is down, sending waits.
func (d *Demo) trade(ctx context.Context) {
	random := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	for now := range time.Tick(liveVisitEvery) {
		_, err := d.send(ctx, d.shop.crowdAt(now, random).visit(now))
		if ctx.Err() != nil || errors.Is(err, kgo.ErrClientClosed) {
			return
		}
		if err != nil {
			slog.WarnContext(ctx, "the demo lost a visit", "error", err)
		}
	}
}

func (d *Demo) send(ctx context.Context, messages []message) (kgo.ProduceResults, error) {
	records := make([]*kgo.Record, len(messages))
	for i, m := range messages {
		m.Currency = cmp.Or(m.Currency, d.currency)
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
func awaitBooking(ctx context.Context, db *pgxpool.Pool, sent kgo.ProduceResults) error {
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
