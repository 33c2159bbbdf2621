package importer

import (
	"context"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// Amend returns a batch that adds to what a file has booked, or nil if its import is being undone.
// If that begins before the batch is booked, the batch is fenced.
func (im *Importer) Amend(ctx context.Context, source ledger.Source) (*ledger.Batch, error) {
	positions, err := im.positions(ctx, source)
	at := positions[stream(source)]
	if err != nil || at == withdrawn {
		return nil, err
	}
	batch := im.Ledger.NewBatch(source)
	batch.Advance(move(source, at, at))
	return batch, nil
}
