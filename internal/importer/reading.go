package importer

import (
	"context"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/sheet"
)

// reading holds the files of a request while they are read, checked, spooled and reviewed.
type reading struct {
	Request
	rules       event.Rules
	hadCurrency bool // before these files
	spool       spool
	trial       *Trial // nil in an import
	files       []*file
	catalog     catalog
	completion  *completion // of a catalog, once it is reviewed
}

// newReading returns a reading that must be closed.
func newReading(q Request, calendar ranking.Calendar, now time.Time, shop event.Shop) *reading {
	return &reading{Request: q, hadCurrency: shop.Currency != "", rules: event.Rules{Calendar: calendar, Now: now, File: true, Shop: shop}}
}

func (r *reading) readFiles(ctx context.Context) (err error) {
	if r.Mapping == nil {
		if r.Mapping, err = r.Mapping.With(mapping.Shorthand{}); err != nil {
			return err
		}
	}
	if r.spool.file, err = sheet.ScratchFile(); err != nil {
		return err
	}
	for _, name := range r.Files {
		f := &file{name: name, spelling: r.Spelling, orderPrefix: r.OrderPrefixes[name]}
		r.files = append(r.files, f)
		if err := f.prepare(); err != nil {
			return err
		}
	}
	if err := r.readAll(ctx, "reading", r.files); err != nil {
		return err
	}
	if again := r.resolveAmbiguities(); again != nil {
		return r.readAll(ctx, "reading again", again)
	}
	return nil
}

func (r *reading) close() {
	_ = r.spool.file.Close()
	for _, f := range r.files {
		_ = f.copy.Close()
	}
}
