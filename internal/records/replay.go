package records

import (
	"context"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// Reread adds to batch what the consumer would now make of a dead letter's record.
func (d Decoder) Reread(ctx context.Context, l *ledger.Ledger, letter ledger.DeadLetter, batch *ledger.Batch) error {
	record := &kgo.Record{Topic: letter.Stream, Value: letter.Payload, Timestamp: letter.Arrived}
	for name, value := range letter.Headers {
		record.Headers = append(record.Headers, kgo.RecordHeader{Key: name, Value: []byte(value)})
	}
	known := len(batch.Rejected())
	err := d.Decode(ctx, l, []*kgo.Record{record}, batch)
	for i := range batch.Rejected()[known:] {
		batch.Rejected()[known+i].Origin = letter.Origin
	}
	return err
}
