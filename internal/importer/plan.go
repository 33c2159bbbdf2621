package importer

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// plan is what to do with each file of a request.
type plan struct {
	jobs     []*job
	known    []Known
	replaced []ledger.Source // earlier tries at the same files, which booked no event
	earlier  []registered    // of the same kind, by source
}

// job is a file to book.
type job struct {
	*file
	importID int // 0 until it is registered
	source   ledger.Source
	partOf   facts.Import
}

// registered is a file of an earlier import that has not been undone.
type registered struct {
	Source                 ledger.Source
	Import                 int
	Name, State            string
	Digest                 []byte
	Mapping, OrderPrefix   string
	SameCut, Booked        bool
	Views, OrdersWithoutID pgtype.Range[time.Time]
}

// segment returns the labels that all its events were given; see Request.fingerprint.
func (e registered) segment() ranking.Segment {
	_, labels, _ := strings.Cut(e.Mapping, " ")
	return ranking.Segment(labels)
}

// plan decides which files to book, by the rules on repeats and overlaps. Given an earlier plan whose files
// have been reviewed, it also applies what the review found, and registers the new files unless it is a dry run.
func (im *Importer) plan(ctx context.Context, r *reading, reviewed *plan) (p plan, err error) {
	coverage, err := im.Ledger.Coverage(ctx)
	if err != nil {
		return p, err
	}
	err = pgx.BeginFunc(ctx, im.Pool, func(tx pgx.Tx) error {
		// Imports that start together take turns here, so the second sees the files of the first.
		if _, err := tx.Exec(ctx, `set local idle_in_transaction_session_timeout = '30s'; lock table imports in share row exclusive mode`); err != nil {
			return fmt.Errorf("lock imports: %w", err)
		}
		rows, _ := tx.Query(ctx, `
			select f.source, f.import, f.name, f.state, f.digest, i.mapping, f.order_prefix,
			       (i.cut_from, i.cut_until) is not distinct from ($2::timestamptz, $3::timestamptz),
			       f.events > 0 and exists (select from positions where stream = 'import:' || f.source), f.views, f.lone_orders
			from import_files f join imports i on i.id = f.import
			where i.kind = $1 and f.state <> 'undone' order by f.source`, r.Kind, optional(r.From), optional(r.Until))
		earlier, err := pgx.CollectRows(rows, pgx.RowToStructByPos[registered])
		if err != nil {
			return fmt.Errorf("read imports: %w", err)
		}
		fingerprint, segment := r.fingerprint(), r.Mapping.FixedSegment()
		if r.Kind == Products { // one price list may serve several markets
			earlier = slices.DeleteFunc(earlier, func(e registered) bool { return e.segment() != segment })
		}
		p.earlier = slices.Clone(earlier)
		for i, f := range r.files {
			if slices.ContainsFunc(r.files[:i], func(other *file) bool { return bytes.Equal(other.digest, f.digest) }) {
				p.known = append(p.known, Known{File: f.name})
			} else if err := p.add(f, fingerprint, earlier); err != nil {
				return err
			}
		}
		earlier = slices.DeleteFunc(earlier, func(e registered) bool {
			return slices.Contains(p.replaced, e.Source) || disjoint(e.segment(), segment)
		})
		for _, j := range p.jobs {
			if j.importID == 0 && !r.AllowOverlap {
				if err := refuseOverlap(j.file, earlier, coverage, im.Ledger.Calendar.Zone); err != nil {
					return err
				}
			}
		}
		if err := im.checkRoom(ctx, tx, p.jobs); err != nil || reviewed == nil {
			return err
		}
		if err := p.applyReview(r, reviewed); err != nil || r.DryRun {
			return err
		}
		return p.register(ctx, tx, r)
	})
	return p, err
}

func (p *plan) applyReview(r *reading, reviewed *plan) error {
	if r.Kind == Products {
		r.completion.addTo(p)
		return nil
	}
	for _, j := range p.jobs {
		if !slices.ContainsFunc(reviewed.jobs, func(other *job) bool { return other.file == j.file }) {
			return fmt.Errorf("%s: its import has just been undone: run the command again", j.name)
		}
	}
	if r.Settlement == Refuse {
		return refuseDisagreements(p.jobs)
	}
	return nil
}

// add makes f a job or a known file, or refuses it, by the earlier imports of the same bytes.
func (p *plan) add(f *file, fingerprint string, earlier []registered) error {
	j := &job{file: f}
	for _, e := range earlier {
		switch readOtherwise := e.Mapping != fingerprint || e.OrderPrefix != f.orderPrefix; {
		case !bytes.Equal(e.Digest, f.digest):
		case e.State == "undoing":
			return fmt.Errorf("%s: import %d of this file is half undone: finish that with shelfrank imports undo %[2]d --yes", f.name, e.Import)
		case readOtherwise && e.Booked:
			return fmt.Errorf("%s: import %d booked this file with another mapping or other flags: to read it anew, first run shelfrank imports undo %[2]d", f.name, e.Import)
		case readOtherwise:
			p.replaced = append(p.replaced, e.Source)
		case e.SameCut && e.State == "done":
			p.known = append(p.known, Known{f.name, e.Import})
			return nil
		case e.SameCut:
			j.importID, j.source = e.Import, e.Source
		}
	}
	p.jobs = append(p.jobs, j)
	return f.ambiguity
}

func (p *plan) register(ctx context.Context, tx pgx.Tx, r *reading) error {
	var (
		id    int
		batch pgx.Batch
	)
	for _, j := range p.jobs {
		if j.importID != 0 {
			continue
		}
		if id == 0 {
			err := tx.QueryRow(ctx, `insert into imports (kind, cut_from, cut_until, mapping, replaces, currency) values ($1, $2, $3, $4, $5, $6) returning id`,
				r.Kind, optional(r.From), optional(r.Until), r.fingerprint(), r.Settlement == Replace,
				pgtype.Text{String: r.rules.Shop.Currency, Valid: !r.hadCurrency && r.rules.Shop.Currency != ""}).Scan(&id)
			if err != nil {
				return fmt.Errorf("register import: %w", err)
			}
		}
		j.importID = id
		batch.Queue(`
			insert into import_files (import, name, digest, events, rejected, views, lone_orders, order_prefix, segments)
			values ($1, $2, $3, $4, $5, $6, $7, $8, $9) returning source`,
			id, strings.ToValidUTF8(j.name, "?"), j.digest, j.Events.Total(), j.Rejected.Total(), j.views.stored(), j.ordersWithoutID.stored(),
			j.orderPrefix, slices.Sorted(maps.Keys(j.Segments)),
		).QueryRow(func(row pgx.Row) error { return row.Scan(&j.source) })
	}
	if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
		return fmt.Errorf("register files: %w", err)
	}
	return nil
}

func optional(t time.Time) pgtype.Timestamptz { return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()} }

func (s Span) stored() pgtype.Range[time.Time] {
	return pgtype.Range[time.Time]{Lower: s.First, Upper: s.Last, LowerType: pgtype.Inclusive, UpperType: pgtype.Inclusive, Valid: !s.First.IsZero()}
}
