package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/records"
)

// topicFlags let mapping try read from Kafka.
type topicFlags struct {
	Topic       bool   `group:"Topic" help:"Take the arguments for Kafka topics, and read their newest records. It joins no group and moves no position."`
	Last        uint16 `default:"10" group:"Topic" help:"How many records of each topic to read."`
	ShowRecords bool   `group:"Topic" help:"Print each record too, as the JSON that the mapping is given."`

	kafkaSettings    `embed:""`
	registrySettings `embed:""`
}

func (f topicFlags) tryTopics(ctx context.Context, out io.Writer, topics []string, m *mapping.Mapping, trial importer.Trial) error {
	if f.Last == 0 {
		return usageError("--last must be 1 or more")
	}
	kafka, err := f.Kafka.Options()
	if err != nil {
		return usageError("%w", err)
	}
	schemas, err := f.registry()
	if err != nil {
		return err
	}
	rules := event.Rules{Calendar: trial.Calendar, Now: time.Now(), Shop: *trial.Shop()}
	var read, valid, rejected, skipped int
	for _, topic := range topics {
		sample, err := records.Sample(ctx, kafka, topic, int(f.Last))
		if err != nil {
			return err
		}
		decoder := records.Decoder{Mappings: map[string]*mapping.Mapping{topic: m}, Registry: schemas}
		for _, record := range sample {
			events, letters, err := decoder.Try(ctx, &rules, record)
			if err != nil {
				return err
			}
			if f.ShowRecords {
				text := either(record.Value == nil, "(a tombstone)", string(decoder.Text(ctx, record)))
				fmt.Fprintf(out, "record %s/%d@%d: %s\n", topic, record.Partition, record.Offset, withoutControls(text))
			}
			for i := range events {
				trial.Event(&events[i])
			}
			for _, letter := range letters {
				fmt.Fprintf(out, "rejected: %s: %s\n", letter.Origin, withoutControls(letter.Reason))
			}
			if read, valid, rejected = read+1, valid+len(events), rejected+len(letters); len(events)+len(letters) == 0 {
				skipped++
			}
		}
	}
	fmt.Fprintf(out, "\nRead %s: %s, %d rejected, %d skipped.\n", counted(read, "record"), counted(valid, "valid event"), rejected, skipped)
	if rejected > 0 {
		return &exitError{status: exitRejected}
	}
	return nil
}
