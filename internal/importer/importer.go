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

// Report says what an import did, or in a dry run would do.
type Report struct {
	Tally                 // of the files that were not imported before
	Files        int      // how many those are
	Imports      []int    // that the files belong to: a new one, and any that was resumed
	Known        []Known  // the other files
	Unused       []string // columns that nothing reads
	Absent       []string // optional columns of the mapping that a table lacks
	AssumedPoint bool     // numbers such as 1.234 were taken for decimals, with no other number to show it

	// Of the valid events, those that this run booked. Another run booked the rest.
	Counted, Duplicates int
	Erased, Refused     int // as in ledger.Result; the refused are among Rejected too
	Conflicts           int
}

// Known is a file whose bytes were imported before.
type Known struct {
	File   string
	Import int // 0 if it is given twice in this command
}

func (r *Report) include(f *file) {
	r.Files++
	r.add(&f.Tally)
	if f.columns == nil {
		return
	}
	r.AssumedPoint = r.AssumedPoint || f.assumedPoint
	r.Unused, r.Absent = appendNew(r.Unused, f.columns.Unused(f.ignores)...), appendNew(r.Absent, f.columns.Absent()...)
}

// ignores reports whether none of the file's valid events is of a kind that has the field.
func (f *file) ignores(field event.Field) bool {
	switch updates := f.Events[string(event.Updated)]; {
	case f.Events.Total() == 0 || field == event.ProductName:
		return false
	case field > event.ProductName:
		return updates == 0
	default:
		return updates == f.Events.Total() && !slices.Contains([]event.Field{event.ProductID, event.EventType, event.Currency}, field)
	}
}

func appendNew[T comparable](list []T, values ...T) []T {
	for _, v := range values {
		if !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	return list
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
	p, err := im.plan(ctx, r, shop.Segments)
	if err != nil {
		return Report{}, err
	}
	report := Report{Known: p.known}
	for _, j := range p.jobs {
		if report.include(j.file); j.importID != 0 && !slices.Contains(report.Imports, j.importID) {
			report.Imports = append(report.Imports, j.importID)
		}
	}
	if q.DryRun || len(p.jobs) == 0 {
		return report, nil
	}
	if shop, err = im.Ledger.ClaimCurrency(ctx, r.rules.Shop.Currency); err != nil {
		return report, err
	} else if read := r.rules.Shop.Currency; read != "" && read != shop.Currency {
		return report, fmt.Errorf("the files were read as being in %s, but the shop's currency has become %s meanwhile", read, shop.Currency)
	}
	for _, source := range p.replaced {
		if _, err := im.undoFile(ctx, source, ledger.Apply); err != nil {
			return report, err
		}
	}
	return report, im.book(ctx, r, p.jobs, &report)
}
