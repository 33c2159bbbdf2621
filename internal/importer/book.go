package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

// A batch ends at any of these sizes, which keep its transaction near 200 ms and its memory small.
const (
	batchRows  = 8_000   // as ledger.Batch.Rows counts them
	batchLines = 50_000  // of orders, and likes
	batchViews = 400_000 // folded, so they cost far less
	batchBytes = 8 << 20
)

// withdrawn is the position of a file that is being undone. It fences any run that still books it.
const withdrawn = -1

func stream(source ledger.Source) string { return "import:" + strconv.Itoa(int(source)) }

func move(source ledger.Source, from, to int64) ledger.Move {
	return ledger.Move{From: from, To: ledger.Position{Stream: stream(source), Next: to}}
}

// parcel is a batch that is ready to be booked.
type parcel struct {
	job   *job
	batch *ledger.Batch
	size  int64
}

// book books what is left of each job. If another run is at the same files, whichever
// is fenced looks where the other has got to, and goes on from there.
func (im *Importer) book(ctx context.Context, r *reading, jobs []*job, report *Report) error {
	var (
		sources []ledger.Source
		bounds  pgx.Batch
	)
	for _, j := range jobs {
		sources = append(sources, j.source)
		queueImportOf(&bounds, j.source, &j.files)
	}
	if err := im.Pool.SendBatch(ctx, &bounds).Close(); err != nil {
		return fmt.Errorf("read the import's files: %w", err)
	}
	for fenced := true; fenced; {
		err := im.bookRest(ctx, r, jobs, sources, report)
		if fenced = errors.Is(err, ledger.ErrFenced); err != nil && !fenced {
			return err
		}
	}
	if err := im.bookNames(ctx, r, jobs); err != nil {
		return err
	}
	if last := jobs[len(jobs)-1]; r.isCompletion(last) {
		if err := r.completion.book(ctx, last); err != nil {
			return err
		}
	}
	if _, err := im.Pool.Exec(ctx, `update import_files set state = 'done' where source = any($1) and state = 'started'`, sources); err != nil {
		return fmt.Errorf("finish import: %w", err)
	}
	return nil
}

// queueImportOf reads the import that a file belongs to. Imports register their files in turns, so the sources of one have no other's between them.
func queueImportOf(queries *pgx.Batch, source ledger.Source, files *facts.Import) {
	queries.Queue(`
		select coalesce(min(f.source), $1), coalesce(max(f.source), $1), coalesce(bool_or(i.replaces), false)
		from import_files own join imports i on i.id = own.import join import_files f on f.import = i.id where own.source = $1`, source).
		QueryRow(func(row pgx.Row) error { return row.Scan(&files.First, &files.Last, &files.Replaces) })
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

func (im *Importer) bookRest(ctx context.Context, r *reading, jobs []*job, sources []ledger.Source, report *Report) error {
	positions, err := im.positions(ctx, sources...)
	if err != nil {
		return err
	}
	var total int64
	left := make([][]chunk, len(jobs))
	for i, j := range jobs {
		if left[i], err = j.after(positions[stream(j.source)]); err != nil {
			return err
		}
		for _, c := range left[i] {
			total += c.size
		}
	}
	advance := r.progress("booking", total)

	// The next batch is built while the database works on this one.
	group, ctx := errgroup.WithContext(ctx)
	parcels := make(chan parcel)
	group.Go(func() error {
		defer close(parcels)
		for i, j := range jobs {
			if err := im.pack(ctx, r, j, positions[stream(j.source)], left[i], parcels); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		for p := range parcels {
			if err := im.bookParcel(ctx, p, report); err != nil {
				return err
			}
			advance(p.size)
		}
		return nil
	})
	return group.Wait()
}

// after returns the chunks that follow a position.
func (j *job) after(position int64) ([]chunk, error) {
	last := slices.IndexFunc(j.chunks, func(c chunk) bool { return c.through == position })
	switch {
	case position == withdrawn:
		return nil, j.undoneMeanwhile()
	case position > 0 && last < 0:
		return nil, fmt.Errorf("%s: another version of shelfrank began import %d: undo it, and import again", j.name, j.importID)
	}
	return j.chunks[last+1:], nil
}

func (j *job) undoneMeanwhile() error {
	return fmt.Errorf("%s: import %d was undone while it ran", j.name, j.importID)
}

func (im *Importer) pack(ctx context.Context, r *reading, j *job, position int64, chunks []chunk, parcels chan<- parcel) error {
	p, lines := parcel{job: j, batch: im.Ledger.NewBatch(j.source).PartOf(j.files)}, 0
	to := r.reviewed(j.file, listener{
		event: func(e *event.Event) {
			lines, e.Origin.Stream = lines+len(e.Items), j.name
			p.batch.Add(e)
		},
		rejection: func(r Rejection, payload string) {
			r.File = j.name
			p.batch.Reject(ledger.DeadLetter{Stream: j.name, Origin: r.origin(), Reason: r.cause(), Payload: []byte(payload)})
		},
	})
	for i, c := range chunks {
		if err := r.spool.replay(c, to); err != nil {
			return err
		}
		p.size += c.size
		if i < len(chunks)-1 && p.batch.Rows() < batchRows && lines < batchLines && p.batch.Events() < batchViews && p.size < batchBytes {
			continue
		}
		p.batch.Advance(move(j.source, position, c.through))
		select {
		case parcels <- p:
		case <-ctx.Done():
			return ctx.Err()
		}
		p, lines, position = parcel{job: j, batch: im.Ledger.NewBatch(j.source).PartOf(j.files)}, 0, c.through
	}
	return nil
}

func (im *Importer) bookParcel(ctx context.Context, p parcel, report *Report) error {
	result, err := im.Ledger.Book(ctx, p.batch)
	if err != nil {
		return err
	}
	report.Counted += result.Counted
	report.Duplicates += result.Duplicates
	report.Conflicts += result.Conflicts
	report.Erased += result.Erased
	for _, letter := range result.Refused {
		report.Refused++
		report.Rejected.add(letter.Reason, 1)
	}
	if result.Duplicates+len(result.Refused) > 0 {
		if _, err := im.Pool.Exec(ctx, `update import_files set duplicates = duplicates + $2, events = events - $3, rejected = rejected + $3 where source = $1`,
			p.job.source, result.Duplicates, len(result.Refused)); err != nil {
			return fmt.Errorf("note duplicates: %w", err)
		}
	}
	return nil
}
