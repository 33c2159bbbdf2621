package importer

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// Undo withdraws exactly what an import booked, so that its files can be imported again.
// If it is interrupted, call it again.
func (im *Importer) Undo(ctx context.Context, id int, mode ledger.Mode) (total ledger.Removed, err error) {
	query := `select source from import_files where import = $1 and state <> 'undone'`
	if mode == ledger.Apply {
		query = `update import_files set state = 'undoing' where import = $1 and state <> 'undone' returning source`
	}
	rows, _ := im.Pool.Query(ctx, query, id)
	sources, err := pgx.CollectRows(rows, pgx.RowTo[ledger.Source])
	if err != nil {
		return total, fmt.Errorf("find the files of import %d: %w", id, err)
	}
	for _, source := range sources {
		removed, err := im.undoFile(ctx, source, mode)
		if err != nil {
			return total, err
		}
		total.Views += removed.Views
		total.Signals += removed.Signals
		total.Likes += removed.Likes
		total.Orders += removed.Orders
		total.Products += removed.Products
		total.DeadLetters += removed.DeadLetters
		total.NotRestored += removed.NotRestored
	}
	if mode != ledger.Apply {
		return total, nil
	}
	if total.Products > 0 { // they may have other parents again
		if _, err := im.Ledger.Recount(ctx); err != nil {
			return total, err
		}
	}
	return total, im.releaseCurrency(ctx)
}

// releaseCurrency unsets a currency that an import gave the shop, once that import is undone and
// no order is left, so that a wrong first import does not make the right one a foreign currency.
func (im *Importer) releaseCurrency(ctx context.Context) error {
	rows, _ := im.Pool.Query(ctx, `
		select id from imports i
		where currency is not null and not exists (select from import_files where state = 'started' or import = i.id and state <> 'undone')`)
	undone, err := pgx.CollectRows(rows, pgx.RowTo[int])
	if err != nil || len(undone) == 0 {
		return err
	}
	if released, err := im.Ledger.ReleaseCurrency(ctx); err != nil || !released {
		return err
	}
	_, err = im.Pool.Exec(ctx, `update imports set currency = null where id = any($1)`, undone)
	return err
}

func (im *Importer) undoFile(ctx context.Context, source ledger.Source, mode ledger.Mode) (ledger.Removed, error) {
	if mode == ledger.Preview {
		return im.Ledger.UndoFile(ctx, source, mode)
	}
	if err := im.fence(ctx, source); err != nil {
		return ledger.Removed{}, err
	}
	removed, err := im.Ledger.UndoFile(ctx, source, mode)
	if err != nil {
		return removed, err
	}
	if _, err := im.Pool.Exec(ctx, `update import_files set state = 'undone' where source = $1`, source); err != nil {
		return removed, fmt.Errorf("finish undoing: %w", err)
	}
	return removed, nil
}
