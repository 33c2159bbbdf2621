// Package importer books files of events and products, exactly once and so that they can be undone.
//
// Every file is first read to its end, checked and put in a spool, so whatever refuses an
// import does so before anything is booked. Then each file is booked as a source of its own.
package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/sheet"
)

// Kind is what an import's files hold.
type Kind string

// The kinds of import.
const (
	Events   Kind = "events"
	Products Kind = "products"
)

// Request describes an import.
type Request struct {
	Kind     Kind
	Files    []string         // "-" is standard input
	Mapping  *mapping.Mapping // nil for shelfrank's own fields
	Table    sheet.Options
	Spelling sheet.Spelling // what is not given is taken from the files

	From, Until   time.Time // inclusive and exclusive; zero for no cut
	SkipFree      bool
	AllowOverlap  bool
	DryRun        bool
	Settlement    Settlement
	OrderPrefixes map[string]string // by file, for all its order ids
	Complete      bool              // the files are the whole catalog

	// Progress, if set, is told of each stage and its size. What it returns is told of each step, from any goroutine.
	Progress func(stage string, total int64) (advance func(int64))
}

func (q *Request) progress(stage string, total int64) func(int64) {
	if q.Progress == nil {
		return func(int64) {}
	}
	return q.Progress(stage, total)
}

// fingerprint is equal for requests that read the same events from the same bytes.
// It is a digest, and after a space the labels that every event is given, if there are any.
func (q *Request) fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %d %q %d %d %t", q.Mapping.Fingerprint(),
		q.Table.Encoding, q.Table.Delimiter, q.Table.Header, q.Spelling.Dates, q.Spelling.Decimal, q.SkipFree))
	return strings.TrimSuffix(hex.EncodeToString(sum[:])+" "+string(q.Mapping.FixedSegment()), " ")
}

// reading is the files of a request, checked and spooled.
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
	if again := r.settle(); again != nil {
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

// settle decides what could not be known until all was read, and returns the files to read again.
// A file's own clues come first; one day's export may have none, and then the others' count.
func (r *reading) settle() (again []*file) {
	var all sheet.Spelling
	for _, f := range r.files {
		all.Add(f.clues)
		r.rules.Shop.Currency = cmp.Or(r.rules.Shop.Currency, f.currency)
	}
	for _, f := range r.files {
		f.settleSpelling(all)
		otherCurrency := !r.hadCurrency && (f.twoCurrencies || f.currency != "" && f.currency != r.rules.Shop.Currency)
		if f.unclear == nil && (f.unclearDate != nil || f.unclearNumber != nil || otherCurrency) {
			again = append(again, f)
		}
	}
	return again
}

// settleSpelling decides how the values that read two ways are meant, or sets f.unclear.
func (f *file) settleSpelling(all sheet.Spelling) {
	if f.unclearDate != nil {
		f.spelling.Dates = cmp.Or(f.clues.Dates, all.Dates)
		if bits.OnesCount8(uint8(f.spelling.Dates)) != 1 {
			f.unclear = fmt.Errorf("%s, and the other dates do not settle it: say which with --dates day-first or --dates month-first", f.unclearDate)
		}
	}
	if f.unclearNumber != nil {
		f.spelling.Decimal = cmp.Or(f.clues.Decimal, all.Decimal)
		// Spreadsheets that write decimal commas separate cells with semicolons.
		if f.spelling.Decimal == 0 && !f.unclearComma && f.delimiter != ';' {
			f.spelling.Decimal, f.assumedPoint = sheet.Point, true
		}
		if bits.OnesCount8(uint8(f.spelling.Decimal)) != 1 {
			f.unclear = errors.Join(f.unclear, fmt.Errorf("%s, and the other numbers do not settle it: name the decimal mark with --decimal point or --decimal comma", f.unclearNumber))
		}
	}
}
