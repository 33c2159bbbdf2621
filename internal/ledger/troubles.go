package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/postgres"
)

// Trouble is a task that is failing in a running process.
type Trouble struct {
	Role  string    `json:"role"`
	Host  string    `json:"host"`
	Task  string    `json:"task"`
	Error string    `json:"error"`
	Since time.Time `json:"since"`
	// Unhealthy is false for a failure that has only just begun, and for mere advice.
	Unhealthy bool `json:"unhealthy"`
}

// troubleIsFresh fails for the rows of a process that was killed, or cannot reach the database.
const troubleIsFresh = `renewed_at > now() - interval '15 seconds'`

// SetTroubles replaces all troubles of a process. They are shown for 15 seconds, unless they are set again.
func (l *Ledger) SetTroubles(ctx context.Context, process string, troubles []Trouble) error {
	var batch pgx.Batch
	// Skipping locked rows keeps two processes that clean up at once from waiting for each other.
	batch.Queue(`delete from troubles where (process, task) in (
		select process, task from troubles where process = $1 or not (`+troubleIsFresh+`) for update skip locked)`, process)
	for _, t := range troubles {
		batch.Queue(`insert into troubles (process, task, role, host, error, since, unhealthy) values ($1, $2, $3, $4, $5, $6, $7)
			on conflict (process, task) do nothing`, process, t.Task, t.Role, t.Host, t.Error, t.Since, t.Unhealthy)
	}
	if err := l.pool.SendBatch(ctx, &batch).Close(); err != nil {
		return fmt.Errorf("store troubles: %w", err)
	}
	return nil
}

// Troubles returns the troubles of all running processes, oldest first.
func (l *Ledger) Troubles(ctx context.Context) ([]Trouble, error) {
	rows, _ := l.pool.Query(ctx, `select role, host, task, error, since, unhealthy from troubles where `+troubleIsFresh+` order by since, task`)
	troubles, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Trouble])
	if hasCode(err, undefinedTable) {
		return nil, errors.New("the schema is that of an older version: run shelfrank migrate")
	} else if err != nil {
		return nil, fmt.Errorf("read troubles: %w", err)
	}
	return troubles, nil
}

// ReadOnly reports whether the database refuses writes. No process can store its troubles then.
func (l *Ledger) ReadOnly(ctx context.Context) (bool, error) { return postgres.ReadOnly(ctx, l.pool) }
