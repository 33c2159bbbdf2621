package importer

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

// A waiting row is a row of an order that was rejected only because its currency has no rate, or its time has not come.
// A replay of its dead letter will book it, and compare it with nothing. So an import reviews it as if it were
// booked: a second store is likely to have both another currency and the same order ids.

// waitingLetters are the rows of earlier imports that wait for a rate.
const waitingLetters = ` from dead_letters where source <> 0 and strpos(reason, '` + event.NoRateAdvice + `') > 0`

// laterRules returns rules that accept waiting rows, since they take any currency and any time.
func (r *reading) laterRules() event.Rules {
	return event.Rules{Calendar: r.rules.Calendar, Now: r.rules.Now.AddDate(100, 0, 0), File: true}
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

// eachWaiting calls do with the events of those rows, each with its file as comparison.fileOf gives it.
func (c comparison) eachWaiting(ctx context.Context, later event.Rules, do func(file int, e *event.Event)) error {
	var (
		source  ledger.Source
		payload []byte
	)
	rows, _ := c.ledger.Pool().Query(ctx, `select source, payload`+waitingLetters)
	if _, err := pgx.ForEachRow(rows, []any{&source, &payload}, func() error {
		if e, rejected := later.Parse(string(payload), time.Time{}); rejected == nil {
			do(c.fileOf(source), &e)
		}
		return nil
	}); err != nil {
		return fmt.Errorf("read rows that wait for a rate: %w", err)
	}
	return nil
}
