package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// A batch ends at any of these sizes, which keep its transaction near 200 ms and its memory small.
const (
	batchRows  = 8_000   // as ledger.Batch.Rows counts them
	batchLines = 50_000  // of orders
	batchViews = 400_000 // events of any kind; views are summed in memory, so they cost far less
	batchBytes = 8 << 20

	batchProducts = batchRows / 4 // since ledger.Batch.Rows counts a product as four
)

// fileBatch is a batch of one file's rows.
type fileBatch struct {
	*ledger.Batch
	job   *job
	lines int
	bytes int64 // that its rows take in the spool
}

func (im *Importer) newBatch(j *job) *fileBatch {
	return &fileBatch{Batch: im.Ledger.NewBatch(j.source).PartOf(j.partOf), job: j}
}

func (b *fileBatch) add(row *entry) {
	if r := row.rejection; r != nil {
		b.Reject(ledger.DeadLetter{Stream: r.File, Origin: r.origin(), Reason: r.cause(), Payload: []byte(row.payload)})
		return
	}
	b.lines += len(row.event.Items)
	b.Add(row.event)
}

func (b *fileBatch) isFull() bool {
	return b.Rows() >= batchRows || b.lines >= batchLines || b.Events() >= batchViews || b.bytes >= batchBytes
}

// book books what is left of each job. If another run is at the same files, whichever
// is fenced looks where the other has got to, and goes on from there.
func (im *Importer) book(ctx context.Context, r *reading, jobs []*job, report *Report) error {
	var (
		sources []ledger.Source
		queries pgx.Batch
	)
	for _, j := range jobs {
		sources = append(sources, j.source)
		queueImportOf(&queries, j.source, &j.partOf)
	}
	if err := im.Pool.SendBatch(ctx, &queries).Close(); err != nil {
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
	batches := make(chan *fileBatch)
	group.Go(func() error {
		defer close(batches)
		for i, j := range jobs {
			if err := im.buildBatches(ctx, r, j, positions[stream(j.source)], left[i], batches); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		for batch := range batches {
			if err := im.bookBatch(ctx, batch, report); err != nil {
				return err
			}
			advance(batch.bytes)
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

// buildBatches sends the batches of the chunks that follow a position.
func (im *Importer) buildBatches(ctx context.Context, r *reading, j *job, position int64, chunks []chunk, batches chan<- *fileBatch) error {
	for len(chunks) > 0 {
		batch, from := im.newBatch(j), position
		for ; len(chunks) > 0 && !batch.isFull(); chunks = chunks[1:] {
			if err := r.eachReviewed(ctx, j.file, chunks[:1], batch.add); err != nil {
				return err
			}
			batch.bytes, position = batch.bytes+chunks[0].size, chunks[0].through
		}
		batch.Advance(move(j.source, from, position))
		select {
		case batches <- batch:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (im *Importer) bookBatch(ctx context.Context, batch *fileBatch, report *Report) error {
	result, err := im.Ledger.Book(ctx, batch.Batch)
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
			batch.job.source, result.Duplicates, len(result.Refused)); err != nil {
			return fmt.Errorf("note duplicates: %w", err)
		}
	}
	return nil
}

// bookAfterRows books a further batch under a file whose rows are all booked, unless an undo has begun.
func (im *Importer) bookAfterRows(ctx context.Context, j *job, fill func(*ledger.Batch)) error {
	var end int64
	if len(j.chunks) > 0 {
		end = j.chunks[len(j.chunks)-1].through
	}
	batch := im.newBatch(j).Batch
	batch.Advance(move(j.source, end, end))
	fill(batch)
	_, err := im.Ledger.Book(ctx, batch)
	if errors.Is(err, ledger.ErrFenced) {
		return j.undoneMeanwhile()
	}
	return err
}
