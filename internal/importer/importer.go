// Package importer books files of events and products, exactly once and so that they can be undone.
//
// Every file is first read to its end, checked and put in a spool, so whatever refuses an
// import does so before anything is booked. Then each file is booked as a source of its own.
package importer

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

// Importer runs, lists and undoes imports.
type Importer struct {
	Pool   *pgxpool.Pool
	Ledger *ledger.Ledger
}

// Run imports the files of q. After an interruption, the same request goes on where that one stopped.
func (im *Importer) Run(ctx context.Context, q Request) (Report, error) {
	shop, err := im.Ledger.Definitions(ctx)
	if err != nil {
		return Report{}, err
	}
	r := newReading(q, im.Ledger.Calendar, im.Ledger.Now(), shop.Shop)
	defer r.close()
	if err := r.readFiles(ctx); err != nil {
		return Report{}, err
	}
	if q.DryRun || !slices.ContainsFunc(r.files, func(f *file) bool { return f.orderLines > 0 }) {
		return im.importFiles(ctx, r)
	}
	var report Report
	err = im.inTurn(ctx, func(ctx context.Context) (err error) {
		report, err = im.importFiles(ctx, r)
		return err
	})
	return report, err
}

// importFiles reviews and books files that have been read.
func (im *Importer) importFiles(ctx context.Context, r *reading) (Report, error) {
	// The review is too slow to run under the lock that planning takes, so the files are planned before it and again after it.
	reviewed, err := im.plan(ctx, r, nil)
	if err != nil {
		return Report{}, err
	}
	if err := im.review(ctx, r, reviewed); err != nil {
		return Report{}, err
	}
	p, err := im.plan(ctx, r, &reviewed)
	if err != nil {
		return Report{}, err
	}
	report := r.report(p)
	if r.DryRun {
		return report, nil
	}
	if len(p.jobs) > 0 {
		err = im.execute(ctx, r, p, &report)
	}
	// A new parent changes how orders count. This runs for files that were imported before too, since that run may have ended here.
	if err == nil && slices.ContainsFunc(r.files, func(f *file) bool { return f.Events[string(event.Updated)] > 0 }) {
		_, err = im.Ledger.Recount(ctx)
	}
	return report, err
}

func (im *Importer) execute(ctx context.Context, r *reading, p plan, report *Report) error {
	if shop, err := im.Ledger.ClaimCurrency(ctx, r.rules.Shop.Currency); err != nil {
		return err
	} else if read := r.rules.Shop.Currency; read != "" && read != shop.Currency {
		return fmt.Errorf("the files were read as being in %s, but the shop's currency has become %s meanwhile", read, shop.Currency)
	}
	for _, source := range p.replaced {
		if _, err := im.undoFile(ctx, source, ledger.Apply); err != nil {
			return err
		}
	}
	return im.book(ctx, r, p.jobs, report)
}
