// Package demo is a made-up outdoor shop with three markets and an app. It sends its catalog, its history and
// live traffic through Kafka as any shop would, and serves its own storefront and product pictures.
package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/devstack"
	"github.com/shelfrank/shelfrank/workflows"
)

const (
	usualAddr   = "127.0.0.1:8088"
	historyDays = 60
	// liveVisitEvery is far busier than the history, so that today's boards can be seen to move.
	liveVisitEvery = 500 * time.Millisecond
	bookingTimeout = 5 * time.Minute
)

// catalogTime is the time of every catalog update. Among equal times the later arrival wins, so each
// start corrects the pictures' address. An update that the user has sent is newer, and is kept.
var catalogTime = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// Demo is the shop at work on a running stack.
type Demo struct {
	// URL is the address of the storefront, which also serves the pictures.
	URL string

	shop        shop
	currency    string
	stack       *devstack.Stack
	kafka       *kgo.Client
	site        *http.Server
	liveTraffic sync.WaitGroup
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
	d.liveTraffic.Go(func() { d.sendLiveTraffic(ctx) })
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
	d.liveTraffic.Wait()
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

// sendLiveTraffic sends live traffic until ctx ends or the client is closed. While Kafka is down, sending waits.
func (d *Demo) sendLiveTraffic(ctx context.Context) {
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
		if _, isOrder := m.Payload.(order); isOrder {
			records[i].Topic = d.stack.Topics[len(d.stack.Topics)-1]
		}
	}
	sent := d.kafka.ProduceSync(ctx, records...)
	if err := sent.FirstErr(); err != nil {
		return nil, fmt.Errorf("send events: %w", err)
	}
	return sent, nil
}
