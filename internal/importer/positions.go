package importer

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

// Each file is a stream in the ledger, whose position is the number of its records that are booked.

// withdrawn is the position of a file that is being undone. It fences any run that still books it.
const withdrawn = -1

func stream(source ledger.Source) string { return "import:" + strconv.Itoa(int(source)) }

func move(source ledger.Source, from, to int64) ledger.Move {
	return ledger.Move{From: from, To: ledger.Position{Stream: stream(source), Next: to}}
}

func (im *Importer) positions(ctx context.Context, sources ...ledger.Source) (map[string]int64, error) {
	var streams []string
	for _, source := range sources {
		streams = append(streams, stream(source))
	}
	stored, err := im.Ledger.Positions(ctx, streams...)
	positions := map[string]int64{}
	for _, p := range stored {
		positions[p.Stream] = p.Next
	}
	return positions, err
}

// queueImportOf reads the import that a file belongs to. Imports register their files one import at a time,
// so the sources of each are a range.
func queueImportOf(queries *pgx.Batch, source ledger.Source, partOf *facts.Import) {
	queries.Queue(`
		select coalesce(min(f.source), $1), coalesce(max(f.source), $1), coalesce(bool_or(i.replaces), false)
		from import_files own join imports i on i.id = own.import join import_files f on f.import = i.id where own.source = $1`, source).
		QueryRow(func(row pgx.Row) error { return row.Scan(&partOf.First, &partOf.Last, &partOf.Replaces) })
}

// Amend returns a batch that adds to what a file has booked, or nil if its import is being undone.
// If that begins before the batch is booked, the batch is fenced.
func (im *Importer) Amend(ctx context.Context, source ledger.Source) (*ledger.Batch, error) {
	positions, err := im.positions(ctx, source)
	at := positions[stream(source)]
	if err != nil || at == withdrawn {
		return nil, err
	}
	var (
		partOf facts.Import
		query  pgx.Batch
	)
	queueImportOf(&query, source, &partOf)
	if err := im.Pool.SendBatch(ctx, &query).Close(); err != nil {
		return nil, fmt.Errorf("read the import's files: %w", err)
	}
	batch := im.Ledger.NewBatch(source).PartOf(partOf)
	batch.Advance(move(source, at, at))
	return batch, nil
}

// fence stops any run that is still booking the file.
func (im *Importer) fence(ctx context.Context, source ledger.Source) error {
	for {
		positions, err := im.positions(ctx, source)
		if err != nil {
			return err
		}
		batch := im.Ledger.NewBatch(source)
		batch.Advance(move(source, positions[stream(source)], withdrawn))
		if _, err := im.Ledger.Book(ctx, batch); !errors.Is(err, ledger.ErrFenced) {
			return err
		}
	}
}
