package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/partitions"
)

type positionsCmd struct {
	List positionsListCmd `cmd:"" default:"withargs" help:"List the next offset to read in each partition, and the offsets that Kafka has."`
	Set  positionsSetCmd  `cmd:"" help:"Set where to resume in a topic that was mirrored to another cluster, or deleted and created again."`
}

type positionsSettings struct {
	shopSettings  `embed:""`
	kafkaSettings `embed:""`
}

// shopTopics are a shop's topics, as the ledger and Kafka know them.
type shopTopics struct {
	ledger  *ledger.Ledger
	cluster partitions.Cluster
	stored  partitions.Stored
	topics  []partitions.Topic
}

func (s positionsSettings) withTopics(ctx context.Context, do func(shopTopics) error) error {
	kafka, err := s.kafkaClient()
	if err != nil {
		return err
	}
	defer kafka.Close()
	return s.withLedger(ctx, func(l *ledger.Ledger) (err error) {
		shop := shopTopics{ledger: l, cluster: partitions.Cluster{Kafka: kafka, Timeout: 10 * time.Second}}
		if shop.stored, err = partitions.ReadStored(ctx, l, s.Kafka.Topics); err != nil {
			return err
		}
		if shop.topics, err = shop.cluster.Describe(ctx, s.Kafka.Topics...); err != nil {
			return err
		}
		return do(shop)
	})
}

type positionsListCmd struct {
	Format            string `enum:"table,json" default:"table" help:"table or json."`
	positionsSettings `embed:""`
}

func (*positionsListCmd) Help() string { return "\tshelfrank positions list --format json" }

func (c *positionsListCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withTopics(ctx, func(shop shopTopics) error {
		type row struct {
			Topic     string `json:"topic"`
			Partition int32  `json:"partition"`
			Position  *int64 `json:"position"`
			Start     *int64 `json:"start"`
			End       *int64 `json:"end"`
			Waits     bool   `json:"waits"`
		}
		rows, problems := []row{}, []string{}
		for _, topic := range shop.topics {
			for _, problem := range shop.stored.Problems(topic) {
				problems = append(problems, problem.Error())
			}
			replaced := shop.stored.Replaced(topic) != nil
			for _, log := range topic.Logs {
				r := row{Topic: log.Topic, Partition: log.Partition, Waits: replaced || log.Err != nil}
				if position, found := shop.stored.Positions[log.ID]; found {
					r.Position = &position.Next
				}
				if log.Err == nil {
					r.Start, r.End = &log.Start, &log.End
				}
				rows = append(rows, r)
			}
		}
		if c.Format == "json" {
			return printJSON(out, map[string]any{"partitions": rows, "problems": problems})
		}
		t := newTable(out)
		t.row("PARTITION", "BOOKED TO", "START", "END", "STATE")
		for _, r := range rows {
			t.row(partitions.ID{Topic: r.Topic, Partition: r.Partition}, orDash(r.Position), orDash(r.Start), orDash(r.End), either(r.Waits, "waits", "ok"))
		}
		for _, problem := range problems {
			t.row("  - " + problem)
		}
		return t.Flush()
	})
}

type positionsSetCmd struct {
	To                string   `required:"" placeholder:"PLACE" help:"Where to resume: start, end, same-offsets, an RFC 3339 time, or one topic's offsets by partition such as 0=120,1=98."`
	Topic             []string `placeholder:"NAME" help:"Only these topics. The default is every topic that has a new id and is therefore not being read."`
	Force             bool     `help:"Also move a topic whose positions are valid. Going back counts views and orders without an id twice; going forward skips events."`
	confirmation      `embed:""`
	positionsSettings `embed:""`
}

func (*positionsSetCmd) Help() string {
	return `When a topic gets a new id, consumers stop reading it until you say which of its records have not been counted yet. Consumers may keep running.

	--to start          the topic was deleted and created again, so none of it has been counted
	--to same-offsets   it is a mirror that keeps offsets
	--to end            it is a mirror, all of it has been counted, and producers have not moved to it yet
	--to TIME           it is a mirror, and the records from this time on have not been counted
	--to 0=120,1=98     you know the first uncounted offset of each partition

	shelfrank positions set --topic order-events --to start --yes`
}

func (c *positionsSetCmd) Run(ctx context.Context, out io.Writer) error {
	place, err := partitions.ParsePlace(c.To)
	if err != nil {
		return usageError("--to: %w", err)
	}
	if place.NamesOffsets() && len(c.Topic) != 1 {
		return usageError("offsets belong to one topic: name it with --topic")
	}
	for _, topic := range c.Topic {
		if !slices.Contains(c.Kafka.Topics, topic) {
			return usageError("the topic %q is not in --kafka-topics", topic)
		}
	}
	return c.withTopics(ctx, func(shop shopTopics) error {
		topics, err := c.choose(shop)
		if err != nil {
			return err
		}
		t, batch, moved := newTable(out), shop.ledger.NewBatch(ledger.Kafka), 0
		t.row("PARTITION", "WAS BOOKED TO", "RESUMES AT", "RECORDS BEFORE", "RECORDS TO BOOK")
		for _, topic := range topics {
			moves, err := shop.cluster.Plan(ctx, shop.stored, topic, place)
			if err != nil {
				return err
			}
			for _, move := range moves {
				batch.Advance(move)
				if log := topic.Log(move.To.Partition); log.Err == nil {
					t.row(log.ID, move.From, move.To.Next, move.To.Next-log.Start, log.End-move.To.Next)
					moved++
				}
			}
		}
		if c.Yes {
			if _, err := shop.ledger.Book(ctx, batch); errors.Is(err, ledger.ErrFenced) {
				return fmt.Errorf("nothing has changed; stop the consumers and try again: %w", err)
			} else if err != nil {
				return err
			}
		}
		if err := t.Flush(); err != nil {
			return err
		}
		return c.report(out, "Set", "set", counted(moved, "position"))
	})
}

// choose returns the topics to move. It refuses one whose positions are valid, so that running the command twice counts nothing twice.
func (c *positionsSetCmd) choose(shop shopTopics) (chosen []partitions.Topic, err error) {
	for _, topic := range shop.topics {
		waits := shop.stored.Replaced(topic) != nil
		if named := slices.Contains(c.Topic, topic.Name); !named && (len(c.Topic) > 0 || !waits) {
			continue
		}
		hasPositions := slices.ContainsFunc(topic.Logs, func(log partitions.Log) bool {
			_, found := shop.stored.Positions[log.ID]
			return found
		})
		if hasPositions && !waits && !c.Force {
			return nil, usageError("the positions in %s are valid, and moving them would skip events or count them twice; add --force to do that", topic.Name)
		}
		chosen = append(chosen, topic)
	}
	if len(chosen) == 0 {
		return nil, usageError("no topic waits for a place; name one with --topic")
	}
	return chosen, nil
}
