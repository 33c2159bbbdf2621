package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Change is the record of one change that a person made.
type Change struct {
	At      time.Time `json:"at"`
	Actor   string    `json:"actor"`
	Action  string    `json:"action"`
	Subject string    `json:"subject"`
}

// Changes returns the newest records of the given actions: block, unblock, weights, void, signal, segment, rates or list.
func (l *Ledger) Changes(ctx context.Context, limit int, actions ...string) ([]Change, error) {
	rows, _ := l.pool.Query(ctx, `select at, actor, action, subject from changes where action = any($2) order by id desc limit $1`, limit, actions)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Change])
}

// record notes who made a change, and to what.
func (c *change) record(actor, action, subject string) {
	c.writes.Queue(`insert into changes (actor, action, subject) values ($1, $2, $3)`, actor, action, subject)
}
