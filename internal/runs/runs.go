// Package runs keeps the record of workflow runs and their steps in PostgreSQL, where it outlives Temporal's histories.
package runs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/postgres"
)

// Status is the state of a run or a step.
type Status string

// The statuses.
const (
	Running   Status = "running"
	Done      Status = "done"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Run is the record of one workflow run. It outlives Temporal's history.
type Run struct {
	ID         string     `json:"id"`
	WorkflowID string     `json:"workflowId"`
	Workflow   string     `json:"workflow"`
	Subject    string     `json:"subject"`
	Status     Status     `json:"status"`
	Error      string     `json:"error,omitempty"`    // why it failed, or why a step is being retried
	Failures   int32      `json:"failures,omitempty"` // of the step that is being retried
	Started    time.Time  `json:"startedAt"`
	Finished   *time.Time `json:"finishedAt"`
}

// Step is the record of one activity of a run, over all its attempts.
type Step struct {
	RunID       string     `json:"-"`
	Name        string     `json:"name"`
	Status      Status     `json:"status"`
	Attempts    int32      `json:"attempts"`
	RowsRead    int64      `json:"rowsRead"`
	RowsWritten int64      `json:"rowsWritten"`
	Error       string     `json:"error,omitempty"` // the last, even if a later attempt succeeded
	Started     time.Time  `json:"startedAt"`
	Finished    *time.Time `json:"finishedAt"`
}

// Store holds the records.
type Store struct{ Pool *pgxpool.Pool }

// ErrEnded means that a step outlived its run, as a timed-out activity can. Nothing was written.
var ErrEnded = errors.New("the run has ended")

// WhileRunning calls do in a transaction, unless the run has ended. Finish waits for such transactions, so none commits after it.
func WhileRunning(ctx context.Context, pool *pgxpool.Pool, runID string, do func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, pool, ledger.WriteTx, func(tx pgx.Tx) error {
		running, err := tx.Exec(ctx, `select from runs where id = $1 and status = 'running' for share`, runID)
		if err != nil {
			return err
		}
		if running.RowsAffected() == 0 {
			return ErrEnded
		}
		return do(tx)
	})
}

// Start records a run, unless that has been done.
func (s Store) Start(ctx context.Context, run Run) error {
	_, err := s.Pool.Exec(ctx, `
		insert into runs (id, workflow_id, workflow, subject, status) values ($1, $2, $3, $4, 'running') on conflict do nothing`,
		run.ID, postgres.Storable(run.WorkflowID), run.Workflow, run.Subject)
	if err != nil {
		return fmt.Errorf("record run: %w", err)
	}
	return nil
}

// Finish records how a run ended and removes what it had staged.
func (s Store) Finish(ctx context.Context, runID string, status Status, cause string) error {
	var finish pgx.Batch // one implicit transaction; each statement sees what the one before waited for
	finish.Queue(`update runs set status = $2, error = nullif($3, ''), finished_at = now() where id = $1 and status = 'running'`, runID, status, postgres.Storable(cause))
	finish.Queue(`update run_steps set status = $2, finished_at = now() where run_id = $1 and status = 'running'`, runID, status)
	finish.Queue(`delete from staged_shards where run_id = $1`, runID)
	finish.Queue(`delete from staged_boards where run_id = $1`, runID)
	if err := s.Pool.SendBatch(ctx, &finish).Close(); err != nil {
		return fmt.Errorf("record end of run: %w", err)
	}
	return nil
}

// RecordStep stores the state of a step's attempt, unless a later attempt has been recorded or the run has ended.
func (s Store) RecordStep(ctx context.Context, step Step) error {
	_, err := s.Pool.Exec(ctx, `
		insert into run_steps as s (run_id, name, status, attempts, rows_read, rows_written, error, finished_at)
		select id, $2, $3, $4, $5, $6, nullif($7, ''), case when $3 <> 'running' then now() end from runs where id = $1 and status = 'running'
		on conflict (run_id, name) do update
		set status = excluded.status, attempts = excluded.attempts, error = coalesce(excluded.error, s.error), finished_at = excluded.finished_at,
		    rows_read = s.rows_read + excluded.rows_read, rows_written = s.rows_written + excluded.rows_written
		where excluded.attempts >= s.attempts`,
		step.RunID, step.Name, string(step.Status), step.Attempts, step.RowsRead, step.RowsWritten, postgres.Storable(step.Error))
	if err != nil {
		return fmt.Errorf("record step: %w", err)
	}
	return nil
}

// Filter narrows List. Its zero fields match everything.
type Filter struct {
	ID       string // the start of a run id, or a workflow id
	Workflow string
	Status   Status
	Limit    int
}

// selectRuns gives a run that is under way the error of its unfinished step that has failed most often.
const selectRuns = `
	select id, workflow_id, workflow, subject, status, coalesce(error, retried.cause, ''), coalesce(retried.failures, 0), started_at, finished_at
	from runs r left join lateral (
		select failures, format('attempt %s of the step "%s" failed: %s', failures, name, coalesce(s.error, 'its worker stopped answering')) as cause
		from run_steps s, lateral (select attempts - (s.status = 'running')::integer as failures) f
		where r.status = 'running' and run_id = r.id and s.status <> 'done' and failures > 0
		order by failures desc limit 1) retried on true `

// List returns the newest runs.
func (s Store) List(ctx context.Context, filter Filter) ([]Run, error) {
	rows, _ := s.Pool.Query(ctx, selectRuns+`
		where (starts_with(id, $1) or workflow_id = $1) and $2 in ('', workflow) and $3 in ('', status)
		order by started_at desc limit nullif($4, 0)`, filter.ID, filter.Workflow, string(filter.Status), filter.Limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Run])
}

// Failing returns the runs of the last day that need attention: those with a step that has failed at least that many
// times, and each workflow's last run if it failed. A run without steps was refused for its input, and is left out.
func (s Store) Failing(ctx context.Context, failures int) ([]Run, error) {
	const lastDay = `started_at > now() - interval '25 hours'` // a daily run and its successor overlap
	rows, _ := s.Pool.Query(ctx, selectRuns+`
		where `+lastDay+` and (retried.failures >= $1 or status = 'failed' and id in (
			select distinct on (workflow) id from runs
			where `+lastDay+` and status in ('done', 'failed') and (status = 'done' or exists (select from run_steps where run_id = runs.id))
			order by workflow, finished_at desc))
		order by started_at desc`, failures)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Run])
}

// Steps returns the steps of a run, in the order in which they began.
func (s Store) Steps(ctx context.Context, runID string) ([]Step, error) {
	rows, _ := s.Pool.Query(ctx, `
		select run_id, name, status, attempts, rows_read, rows_written, coalesce(error, ''), started_at, finished_at
		from run_steps where run_id = $1 order by started_at, name`, runID)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Step])
}

// abandonedAfter is longer than any run that is alive can last.
const abandonedAfter = 24 * time.Hour

// Prune marks abandoned runs, such as a killed rebuild, as failed. It then deletes the records older than kept, unless that is 0.
func (s Store) Prune(ctx context.Context, kept time.Duration) (deleted int64, err error) {
	running, err := s.List(ctx, Filter{Status: Running})
	for i := 0; err == nil && i < len(running); i++ {
		if time.Since(running[i].Started) > abandonedAfter {
			err = s.Finish(ctx, running[i].ID, Failed, "the workflow was terminated or lost")
		}
	}
	if err != nil || kept == 0 {
		return 0, err
	}
	return postgres.DeleteInBatches(ctx, s.Pool, "runs", `started_at < now() - $1::interval`, kept)
}
