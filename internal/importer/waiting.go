package importer

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

// A row in a currency that has no rate waits as a dead letter, and its replay compares it with nothing. So it is
// compared with other files as if it were booked: a second store is likely to have both another currency and the same order ids.
const (
	waitingReason  = "shelfrank rates set"
	waitingLetters = ` from dead_letters where source <> 0 and strpos(reason, '` + waitingReason + `') > 0`
)

// waits reports whether a row was rejected only until its currency has a rate, or its time has come.
func waits(reason string) bool {
	return strings.Contains(reason, waitingReason) || strings.HasSuffix(reason, "is more than an hour ahead")
}

// everyRow returns a listener that gives do the events, and also those that waiting rows will be.
func (r *reading) everyRow(do func(e *event.Event, waiting *Rejection)) *listener {
	return &listener{
		event: func(e *event.Event) { do(e, nil) },
		rejection: func(row Rejection, payload string) {
			if e := r.waitingEvent(row, payload); e != nil {
				do(e, &row)
			}
		},
	}
}

// waitingEvent returns the event that a rejected row will be, or nil if it does not wait.
func (r *reading) waitingEvent(row Rejection, payload string) *event.Event {
	if !waits(row.Reason) {
		return nil
	}
	return r.onceReplayed(payload, row.Line)
}

// onceReplayed returns the event that a waiting row will be, or nil.
func (r *reading) onceReplayed(payload string, line int) *event.Event {
	later := event.Rules{Calendar: r.rules.Calendar, Now: r.rules.Now.AddDate(100, 0, 0), File: true}
	e, err := later.Parse(payload, time.Time{})
	if err != nil {
		return nil
	}
	e.Origin.Offset = int64(line)
	return &e
}

// countWaiting returns how many rows of earlier imports wait for a rate.
func (c comparison) countWaiting(ctx context.Context) (rows int, err error) {
	if len(c.earlier) == 0 {
		return 0, nil
	}
	if err := c.ledger.Pool().QueryRow(ctx, `select count(*)`+waitingLetters).Scan(&rows); err != nil {
		return 0, fmt.Errorf("count rows that wait for a rate: %w", err)
	}
	return rows, nil
}

// eachWaiting calls do with those rows, each with its file as comparison.fileOf gives it.
func (c comparison) eachWaiting(ctx context.Context, do func(file int, payload string)) error {
	var (
		source  ledger.Source
		payload []byte
	)
	rows, _ := c.ledger.Pool().Query(ctx, `select source, payload`+waitingLetters)
	if _, err := pgx.ForEachRow(rows, []any{&source, &payload}, func() error { do(c.fileOf(source), string(payload)); return nil }); err != nil {
		return fmt.Errorf("read rows that wait for a rate: %w", err)
	}
	return nil
}
