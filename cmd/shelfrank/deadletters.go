package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/shelfrank/shelfrank/internal/deadletters"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/registry"
)

type deadLettersCmd struct {
	List   deadLettersListCmd   `cmd:"" default:"withargs" help:"List dead letters (rejected events), newest first."`
	Replay deadLettersReplayCmd `cmd:"" help:"Try to count dead letters again. Those that are rejected again are kept."`
	Purge  deadLettersPurgeCmd  `cmd:"" help:"Delete dead letters, or acknowledge gaps (records that Kafka lost before they were read)."`
}

// letterFilterFlags choose dead letters. Without any of them, all are chosen.
type letterFilterFlags struct {
	ID           []int64 `placeholder:"ID" help:"Only the dead letters with these ids."`
	Stream       string  `placeholder:"NAME" help:"Only dead letters from this topic or file."`
	Reason       string  `placeholder:"TEXT" help:"Only dead letters whose reason contains this text."`
	shopSettings `embed:""`
}

func (c letterFilterFlags) filter(gaps *bool) ledger.LetterFilter {
	return ledger.LetterFilter{IDs: c.ID, Stream: c.Stream, Reason: c.Reason, Gaps: gaps}
}

type deadLettersListCmd struct {
	Gaps              *bool  `negatable:"" help:"List only gaps, which report records that Kafka lost. --no-gaps leaves them out."`
	Limit             uint16 `default:"50" help:"How many dead letters to list."`
	Format            string `enum:"table,json" default:"table" help:"table, or json, which has the whole payloads."`
	letterFilterFlags `embed:""`
}

func (*deadLettersListCmd) Help() string {
	return `	shelfrank dead-letters list --stream order-events --reason currency
	shelfrank dead-letters list --id 17 --format json`
}

func (c *deadLettersListCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		letters, err := l.NewestLetters(ctx, c.filter(c.Gaps), int(c.Limit))
		if err != nil {
			return err
		}
		if c.Format == "json" {
			type shown struct {
				ID       int64     `json:"id"`
				Rejected time.Time `json:"rejectedAt"`
				Stream   string    `json:"stream"`
				Origin   string    `json:"origin"`
				Reason   string    `json:"reason"`
				Gap      bool      `json:"gap"`
				Payload  string    `json:"payload"`
				Binary   []byte    `json:"payloadBase64,omitempty"`
			}
			list := make([]shown, len(letters))
			for i, d := range letters {
				list[i] = shown{d.ID, d.Rejected, d.Stream, d.Origin, d.Reason, d.Gap, string(d.Payload), nil}
				if !utf8.Valid(d.Payload) || registry.Framed(d.Payload) {
					list[i].Binary = d.Payload
				}
			}
			return printJSON(out, list)
		}
		total, err := l.CountLetters(ctx, c.filter(c.Gaps))
		if err != nil {
			return err
		}
		t := newTable(out)
		t.row("ID", "REJECTED", "ORIGIN", "REASON", "PAYLOAD")
		for _, d := range letters {
			t.row(d.ID, shopClock(d.Rejected, l.Calendar.Zone), d.Origin, d.Reason, either(d.Gap, "(a gap)", fmt.Sprintf("%.60s", d.Payload)))
		}
		t.line(fmt.Sprintf("Listed %d; there are %s and %s.", len(letters), counted(total.Events, "dead letter"), counted(total.Gaps, "gap")))
		return t.Flush()
	})
}

type deadLettersReplayCmd struct {
	Format            string `enum:"table,json" default:"table" help:"table or json."`
	letterFilterFlags `embed:""`
	decodeSettings    `embed:""`
	namespaceSettings `embed:""`
}

func (*deadLettersReplayCmd) Help() string {
	return `Give it the same namespace, mappings and schema registry as the consumer. No event is counted twice. It exits with 3 if any dead letter is rejected again. Weekly and monthly boards are updated within five minutes.

	shelfrank dead-letters replay --stream tracking --kafka-mappings tracking=./fixed.yaml`
}

func (c *deadLettersReplayCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		decoder, err := c.decoder(l.Calendar, c.Namespace)
		if err != nil {
			return err
		}
		outcome, err := deadletters.Replayer{Ledger: l, Decoder: decoder}.Replay(ctx, c.filter(nil))
		if err != nil {
			return fmt.Errorf("after replaying %s: %w", counted(outcome.Replayed, "dead letter"), err)
		}
		if c.Format == "json" {
			err = printJSON(out, outcome)
		} else {
			t := newTable(out)
			t.line(fmt.Sprintf("Replayed %s: %s counted, %s. Still rejected: %d.",
				counted(outcome.Replayed, "dead letter"), counted(outcome.Counted, "event"), counted(outcome.Duplicates, "duplicate"), outcome.Stayed))
			for _, reason := range slices.Sorted(maps.Keys(outcome.Reasons)) {
				t.row("", outcome.Reasons[reason], reason)
			}
			err = t.Flush()
		}
		if err == nil && outcome.Stayed > 0 {
			return &exitError{status: exitRejected}
		}
		return err
	})
}

type deadLettersPurgeCmd struct {
	Gaps              bool `help:"Acknowledge gaps instead of deleting rejected events. Without this flag, a gap is removed only if --id names it."`
	confirmation      `embed:""`
	letterFilterFlags `embed:""`
}

func (*deadLettersPurgeCmd) Help() string {
	return `	shelfrank dead-letters purge --reason "not JSON" --yes
	shelfrank dead-letters purge --gaps --yes`
}

func (c *deadLettersPurgeCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		filter := c.filter(&c.Gaps)
		if !c.Gaps && len(c.ID) > 0 {
			filter.Gaps = nil
		}
		purged, err := l.PurgeLetters(ctx, filter, c.mode())
		if err != nil {
			return err
		}
		return c.report(out, "Purged", "purge", counted(purged.Events, "dead letter")+" and "+counted(purged.Gaps, "gap"))
	})
}
