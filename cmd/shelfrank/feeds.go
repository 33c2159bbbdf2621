package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/schedules"
	"github.com/shelfrank/shelfrank/workflows"
)

type feedsCmd struct {
	List   feedsListCmd   `cmd:"" default:"withargs" help:"List the feeds, with the last sync and error of each."`
	Add    feedsAddCmd    `cmd:"" help:"Keep a list in a search index, on a Kafka topic or behind a webhook."`
	Sync   feedsSyncCmd   `cmd:"" help:"Sync a feed now, and wait for it."`
	Remove feedsRemoveCmd `cmd:"" help:"Stop a feed. Its destination keeps what it has."`
}

func (*feedsCmd) Help() string {
	return `	shelfrank feeds add search --list best-sellers --to meilisearch --url http://127.0.0.1:7700 --index products --field popularity
	shelfrank feeds sync search
	shelfrank feeds`
}

// feedSettings are for the commands that act on one feed.
type feedSettings struct {
	Name              string `arg:"" help:"The feed's name."`
	shopSettings      `embed:""`
	namespaceSettings `embed:""`
	temporalSettings  `embed:""`
}

func (s feedSettings) connected(ctx context.Context, do func(*ledger.Ledger, feeds.Store, client.Client) error) error {
	l, pool, err := s.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	server, err := s.Temporal.Client()
	if err != nil {
		return usageError("%w", err)
	}
	defer server.Close()
	return do(l, feeds.Store{Pool: pool}, server)
}

// scheduleTimeout is short, since the workers see to a schedule that a command could not.
const scheduleTimeout = 10 * time.Second

type feedsAddCmd struct {
	List         string        `default:"best-sellers" placeholder:"NAME" help:"The list to send; best-sellers if not given."`
	To           feeds.Kind    `required:"" enum:"meilisearch,opensearch,kafka,webhook" placeholder:"KIND" help:"meilisearch, opensearch (also for Elasticsearch), kafka or webhook."`
	URL          string        `help:"The address of the index's server, or of the webhook."`
	Index        string        `placeholder:"NAME" help:"The index, whose documents have the products' ids."`
	Field        string        `placeholder:"NAME" help:"The field of those documents to set."`
	Topic        string        `placeholder:"NAME" help:"The topic, on the workers' Kafka brokers."`
	Size         int           `placeholder:"N" help:"How many products are the top of a webhook; 10 if not given."`
	SecretEnv    string        `placeholder:"VARIABLE" help:"The workers' variable that holds the key, the user:password or the signing secret."`
	Segment      []string      `sep:"none" placeholder:"NAME:VALUE" help:"Only this segment, such as market:de. It can be repeated."`
	Variants     string        `enum:"together,apart" default:"together" help:"together gives a variant its parent's value, and apart one of its own."`
	Exact        bool          `help:"Send each product's points, and not a coarse value. They give sales away, and all change every midnight."`
	Every        time.Duration `default:"1m" help:"How often to send what changed, from 1s to 24h."`
	feedSettings `embed:""`
}

func (*feedsAddCmd) Help() string {
	return `	shelfrank feeds add search --to meilisearch --url http://127.0.0.1:7700 --index products --field popularity --secret-env SEARCH_KEY
	shelfrank feeds add search-de --segment market:de --to opensearch --url https://search.internal:9200 --index products --field popularity_de
	shelfrank feeds add values --list popular --to kafka --topic product-popularity
	shelfrank feeds add badges --to webhook --url https://shop.example/hooks/top --size 20 --secret-env HOOK_SECRET`
}

func (c *feedsAddCmd) Run(ctx context.Context, out io.Writer) error {
	return c.connected(ctx, func(l *ledger.Ledger, store feeds.Store, server client.Client) error {
		shop, err := l.Definitions(ctx)
		if err != nil {
			return err
		}
		feed, err := feeds.Feed{
			Name: c.Name, List: c.List, Segments: c.Segment, Apart: c.Variants == "apart", Exact: c.Exact, EverySeconds: int(c.Every / time.Second),
			To: c.To, URL: c.URL, Index: c.Index, Field: c.Field, Topic: c.Topic, Size: c.Size, SecretEnv: c.SecretEnv,
		}.Checked(shop.Lists)
		if err != nil {
			return usageError("%w", err)
		}
		if err := store.Add(ctx, feed); err != nil {
			return err
		}
		fmt.Fprintf(out, "The feed %s sends %s every %s. To send it now: shelfrank feeds sync %[1]s\n", feed.Name, feed.List, feed.Every())
		scheduling, cancel := context.WithTimeout(ctx, scheduleTimeout)
		defer cancel()
		keeper := schedules.Keeper{Temporal: server, Namespace: c.Namespace.names(), Calendar: l.Calendar}
		if err := keeper.Replace(scheduling, schedules.OfFeed(feed.Name, feed.Every())); err != nil {
			fmt.Fprintf(out, "A worker will make its schedule, which could not be made now: %v\n", err)
		}
		return nil
	})
}

type feedsSyncCmd struct {
	Full         bool `help:"Send every value, and not only those that changed. Do this after filling the index again."`
	feedSettings `embed:""`
}

func (*feedsSyncCmd) Help() string {
	return `A worker does the sending. If the destination is down, this fails after five attempts, and the schedule goes on trying.

	shelfrank feeds sync search --full`
}

func (c *feedsSyncCmd) Run(ctx context.Context, out io.Writer) error {
	return c.connected(ctx, func(_ *ledger.Ledger, store feeds.Store, server client.Client) error {
		if err := store.Has(ctx, c.Name); err != nil {
			return err
		}
		outcome, err := schedules.SyncFeedNow(ctx, server, c.Namespace.names(), c.Name, c.Full)
		if cause, failed := errors.AsType[*temporal.ApplicationError](err); failed {
			return fmt.Errorf("the feed %s is not in sync: %s", c.Name, cause.Message())
		} else if err != nil {
			return err
		}
		_, err = fmt.Fprintln(out, outcome.Summary+".")
		return err
	})
}

type feedsRemoveCmd struct {
	feedSettings `embed:""`
}

func (*feedsRemoveCmd) Help() string { return "\tshelfrank feeds remove search" }

func (c *feedsRemoveCmd) Run(ctx context.Context, out io.Writer) error {
	return c.connected(ctx, func(_ *ledger.Ledger, store feeds.Store, server client.Client) error {
		if err := store.Remove(ctx, c.Name); err != nil {
			return err
		}
		fmt.Fprintf(out, "Removed the feed %s. Its destination keeps what it has.\n", c.Name)
		scheduling, cancel := context.WithTimeout(ctx, scheduleTimeout)
		defer cancel()
		if err := schedules.Delete(scheduling, server, c.Namespace.names().Name(workflows.FeedSchedule(c.Name))); err != nil {
			fmt.Fprintf(out, "A worker will delete its schedule, which could not be deleted now: %v\n", err)
		}
		return nil
	})
}

type feedsListCmd struct {
	Format       string `enum:"table,json" default:"table" help:"table or json."`
	shopSettings `embed:""`
}

func (*feedsListCmd) Help() string { return "\tshelfrank feeds list --format json" }

func (c *feedsListCmd) Run(ctx context.Context, out io.Writer) error {
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	all, err := feeds.Store{Pool: pool}.List(ctx)
	if err != nil {
		return err
	}
	if c.Format == "json" {
		return printJSON(out, all)
	}
	t := newTable(out)
	t.row("FEED", "LIST", "SEGMENT", "TO", "EVERY", "SYNCED", "ERROR")
	for _, f := range all {
		t.row(f.Name, f.List, cmp.Or(strings.Join(f.Segments, ", "), "-"), f.Destination(), f.Every(), shopClock(f.SyncedAt, l.Calendar.Zone), f.Error)
	}
	return t.Flush()
}
