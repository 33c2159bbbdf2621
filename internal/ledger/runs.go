package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Status is how a run or a step stands.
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
	Error      string     `json:"error,omitempty"`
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

// StartRun records a run, unless that has been done.
func (l *Ledger) StartRun(ctx context.Context, run Run) error {
	_, err := l.pool.Exec(ctx, `
		insert into runs (id, workflow_id, workflow, subject, status) values ($1, $2, $3, $4, 'running') on conflict do nothing`,
		run.ID, storable(run.WorkflowID), run.Workflow, run.Subject)
	if err != nil {
		return fmt.Errorf("record run: %w", err)
	}
	return nil
}

// FinishRun records how a run ended and removes what it had staged.
func (l *Ledger) FinishRun(ctx context.Context, runID string, status Status, cause string) error {
	var finish pgx.Batch // one implicit transaction; each statement sees what the one before waited for
	finish.Queue(`update runs set status = $2, error = nullif($3, ''), finished_at = now() where id = $1 and status = 'running'`, runID, status, storable(cause))
	finish.Queue(`update run_steps set status = $2, finished_at = now() where run_id = $1 and status = 'running'`, runID, status)
	finish.Queue(`delete from staged_shards where run_id = $1`, runID)
	finish.Queue(`delete from staged_boards where run_id = $1`, runID)
	if err := l.pool.SendBatch(ctx, &finish).Close(); err != nil {
		return fmt.Errorf("record end of run: %w", err)
	}
	return nil
}

// RecordStep stores how an attempt of a step stands, unless a later attempt has been recorded or the run has ended.
func (l *Ledger) RecordStep(ctx context.Context, step Step) error {
	_, err := l.pool.Exec(ctx, `
		insert into run_steps as s (run_id, name, status, attempts, rows_read, rows_written, error, finished_at)
		select id, $2, $3, $4, $5, $6, nullif($7, ''), case when $3 <> 'running' then now() end from runs where id = $1 and status = 'running'
		on conflict (run_id, name) do update
		set status = excluded.status, attempts = excluded.attempts, error = coalesce(excluded.error, s.error), finished_at = excluded.finished_at,
		    rows_read = s.rows_read + excluded.rows_read, rows_written = s.rows_written + excluded.rows_written
		where excluded.attempts >= s.attempts`,
		step.RunID, step.Name, string(step.Status), step.Attempts, step.RowsRead, step.RowsWritten, storable(step.Error))
	if err != nil {
		return fmt.Errorf("record step: %w", err)
	}
	return nil
}

// RunFilter narrows Runs. Its zero fields match everything.
type RunFilter struct {
	ID       string // the start of a run id, or a workflow id
	Workflow string
	Status   Status
	Limit    int
}

// Runs returns the newest runs.
func (l *Ledger) Runs(ctx context.Context, filter RunFilter) ([]Run, error) {
	rows, _ := l.pool.Query(ctx, `
		select id, workflow_id, workflow, subject, status, coalesce(error, ''), started_at, finished_at from runs
		where (starts_with(id, $1) or workflow_id = $1) and $2 in ('', workflow) and $3 in ('', status)
		order by started_at desc limit nullif($4, 0)`, filter.ID, filter.Workflow, string(filter.Status), filter.Limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Run])
}

// Steps returns the steps of a run, in the order in which they began.
func (l *Ledger) Steps(ctx context.Context, runID string) ([]Step, error) {
	rows, _ := l.pool.Query(ctx, `
		select run_id, name, status, attempts, rows_read, rows_written, coalesce(error, ''), started_at, finished_at
		from run_steps where run_id = $1 order by started_at, name`, runID)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Step])
}
