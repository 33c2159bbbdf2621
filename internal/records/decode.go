// Package records turns Kafka records into events and dead letters, for the consumer and for replays.
package records

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/registry"
)

// Decoder turns records into events.
type Decoder struct {
	// Mappings are those of the topics that are not in shelfrank's own shape.
	Mappings map[string]*mapping.Mapping
	// CountFrom leaves out the views and orders before it, which an import has counted.
	CountFrom time.Time
	// Namespace is the shop's. Records that were posted to a shop with another are skipped.
	Namespace string
	// Registry has the schemas of Avro, Protobuf and JSON Schema records. If it is nil, they are dead letters.
	Registry *registry.Registry

	repeating bool
}

// Repeating returns a decoder for records that were decoded before. It does not count the skipped ones again.
func (d Decoder) Repeating() Decoder {
	d.repeating = true
	return d
}

// Decode adds the records of one partition to batch, in their order. An error is the ledger's or the registry's, never a record's.
// Every core reads a part of them.
func (d Decoder) Decode(ctx context.Context, l *ledger.Ledger, records []*kgo.Record, batch *ledger.Batch) error {
	const leastPart = 500
	var parts errgroup.Group
	previous := make(chan struct{})
	close(previous)
	for part := range slices.Chunk(records, max(leastPart, len(records)/runtime.GOMAXPROCS(0)+1)) {
		turn, added := previous, make(chan struct{})
		previous = added
		parts.Go(func() error {
			defer close(added)
			checker, out := l.Checker(), decodedPool.Get().(*decoded)
			checker.AwaitEarlier = func() { <-turn }
			defer out.release()
			err := d.read(ctx, checker.Check, part, out)
			<-turn
			for i := range out.events {
				d.count(&out.events[i], batch)
			}
			for _, letter := range out.letters {
				batch.Reject(letter)
			}
			return err
		})
	}
	return parts.Wait()
}

// decoded is what some records hold.
type decoded struct {
	events  []event.Event
	letters []ledger.DeadLetter
}

var decodedPool = sync.Pool{New: func() any { return new(decoded) }}

func (out *decoded) release() {
	clear(out.events)
	*out = decoded{events: out.events[:0]}
	decodedPool.Put(out)
}

// FetchSchemas returns nil once Decode has the registry's answer for every schema of the records.
func (d Decoder) FetchSchemas(ctx context.Context, records []*kgo.Record) error {
	if d.Registry == nil {
		return nil
	}
	schemas := d.Registry.NewReader()
	for _, record := range records {
		if registry.Framed(record.Value) && !record.Attrs.IsControl() {
			if err := schemas.Fetch(ctx, record.Value, record.Timestamp); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d Decoder) count(e *event.Event, batch *ledger.Batch) {
	// Only views, further signals and orders are cut off. The rest count once however often they arrive, and an export may lack them.
	if e.At.Before(d.CountFrom) && (e.Kind == event.IsSignal || e.Kind == event.IsOrder) {
		d.skip("(before count-from)")
		return
	}
	batch.Add(e)
}
