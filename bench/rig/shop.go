package rig

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/workflows"
)

const currency = "EUR"

// Shop is one deployment of the product.
type Shop struct {
	*Store
	// Topic is the one that its roles use. Before they start, it may be set to another's.
	Topic *Topic
	// Ledger is for loading and checking data. What is timed goes through a role or a command.
	Ledger *ledger.Ledger
	// URL is that of /api/v1 on the API that was started last.
	URL string

	ownTopic *Topic
	roles    []*Role
}

// NewShop returns a shop with no role running, and the data of NewStore.
func (r *Rig) NewShop(ctx context.Context, origin string) (*Shop, error) {
	store, err := r.NewStore(ctx, origin)
	if err != nil {
		return nil, err
	}
	return store.Shop(ctx)
}

// Shop migrates the store and makes it a shop's, with a pool that is set up as the product's are.
func (s *Store) Shop(ctx context.Context) (_ *Shop, err error) {
	s.Pool.Close()
	if s.Pool, err = postgres.Open(ctx, s.url); err != nil {
		return nil, err
	}
	if _, err := postgres.Migrate(ctx, s.Pool); err != nil {
		return nil, err
	}
	l, err := ledger.Open(ctx, s.Pool, ledger.Shop{Timezone: s.rig.Stack.Timezone, Currency: currency})
	if err != nil {
		return nil, err
	}
	topic, err := s.rig.NewTopic(ctx)
	return &Shop{Store: s, Ledger: l, Topic: topic, ownTopic: topic}, err
}

// Close stops the roles and deletes the shop.
func (s *Shop) Close() {
	s.Stop()
	s.ownTopic.Close()
	s.Store.Close()
}

func (s *Shop) namespace() workflows.Namespace { return workflows.Namespace(s.Name) }

// Group is the name of the consumer group.
func (s *Shop) Group() string { return s.namespace().Name("shelfrank") }

// Env returns the settings, as NAME=value, that point the binary at this shop.
// The limiter is on, with a limit that is never reached.
func (s *Shop) Env() []string {
	return slices.Concat(s.rig.Stack.Env(), []string{
		"SHELFRANK_DATABASE_URL=" + s.url, "SHELFRANK_NAMESPACE=" + s.Name, "SHELFRANK_KAFKA_TOPICS=" + s.Topic.Name,
		"SHELFRANK_RATE_LIMIT=100000000/1m", "SHELFRANK_PUBLIC_SCORES=true", "SHELFRANK_CURRENCY=" + currency,
	})
}

// Load l events straight into the ledger, and settles it.
func (s *Shop) Load(ctx context.Context, parts ...iter.Seq[event.Event]) error {
	const maxRows, maxEvents = 50_000, 1_000_000
	shop, err := s.Ledger.Definitions(ctx)
	if err != nil {
		return err
	}
	booking, running := errgroup.WithContext(ctx)
	booking.SetLimit(1) // beside the making of the next batch
	batch := s.Ledger.NewBatch(ledger.Kafka)
	book := func() {
		full := batch
		batch = s.Ledger.NewBatch(ledger.Kafka)
		booking.Go(func() error {
			_, err := s.Ledger.Book(running, full)
			return err
		})
	}
	for _, events := range parts {
		for e := range events {
			if e.Kind, err = shop.KindOf(string(e.Type)); err != nil {
				return errors.Join(err, booking.Wait())
			}
			if batch.Add(&e); batch.Rows() >= maxRows || batch.Events() >= maxEvents {
				book()
			}
		}
	}
	book()
	if err := booking.Wait(); err != nil {
		return err
	}
	return s.Settle(ctx)
}

// Settle does at once the upkeep that consumers and workers do every so often: it packs what was
// booked and writes the analysts' rows. It also waits for any part that a role has in hand.
func (s *Shop) Settle(ctx context.Context) error {
	if err := s.Ledger.Upkeep(ctx); err != nil {
		return err
	}
	return Await(ctx, func() error {
		var day int64
		err := s.Pool.QueryRow(ctx, `
			select slot from buckets b left join upkeep_cursors k using (series, grain, slot)
			where series = 0 and grain = 'day' and b.version > coalesce(k.settled_version, 0) limit 1`).Scan(&day)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		return errors.Join(fmt.Errorf("%s is not settled", ranking.Day(day)), err, s.Ledger.Upkeep(ctx))
	})
}

// AwaitBooked waits until that many records of the topic are booked, and fails if any was rejected.
func (s *Shop) AwaitBooked(ctx context.Context, records int) error {
	var booked, rejected int
	err := Await(ctx, func() error {
		err := s.Pool.QueryRow(ctx, `select coalesce(sum(next_offset), 0), (select count(*) from dead_letters) from positions where stream = $1`,
			s.Topic.Name).Scan(&booked, &rejected)
		if err == nil && booked < records {
			return fmt.Errorf("%d of %d records are booked", booked, records)
		}
		return err
	})
	if err == nil && rejected > 0 {
		return fmt.Errorf("%d events were rejected", rejected)
	}
	return err
}

// AwaitRedis waits until a day's live board has all that is booked. Until then the API may answer from the ledger.
func (s *Shop) AwaitRedis(ctx context.Context, day ranking.Day) error {
	head, err := s.Ledger.Head(ctx)
	if err != nil {
		return err
	}
	boards := live.New(s.Redis, s.Name+":shelfrank:")
	return Await(ctx, func() error {
		_, version, err := boards.Top(ctx, ranking.Daily.On(day), 1)
		if err == nil && version < head.Version {
			return errors.New("the live board is behind the ledger")
		}
		return err
	})
}
