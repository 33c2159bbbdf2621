package importer

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/facts"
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
	var (
		files facts.Import
		query pgx.Batch
	)
	queueImportOf(&query, source, &files)
	if err := im.Pool.SendBatch(ctx, &query).Close(); err != nil {
		return nil, fmt.Errorf("read the import's files: %w", err)
	}
	batch := im.Ledger.NewBatch(source).PartOf(files)
	batch.Advance(move(source, at, at))
	return batch, nil
}
