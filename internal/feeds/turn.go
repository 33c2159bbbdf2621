package feeds

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/postgres"
)

const (
	// turnLength is how long other runs wait for a sync whose worker has died.
	turnLength  = 15 * time.Second
	resendEvery = 24 * time.Hour
)

var errOvertaken = errors.New("another sync has taken over, or the feed was removed")

// turn is the right to sync a feed. A sync reads the ledger only once it has the turn, so a later turn has newer values.
type turn struct {
	Feed
	pool       *pgxpool.Pool
	id, number int64
	createdAt  time.Time
	// resendFrom is the first page that is to be sent whether or not it has changed, or pageCount.
	resendFrom int
	state      state
	sentValues bool
}

// state is what one sync leaves for the next, besides the pages.
type state struct {
	Scale scale `json:"scale,omitzero"`
	// Index tells one index from another that has taken its name.
	Index string `json:"index,omitempty"`
	// Suspects are the Meilisearch documents that an update may have created.
	Suspects []string     `json:"suspects,omitempty"`
	Webhook  webhookState `json:"webhook,omitzero"`
}

// asJSON is for this package's own types, which always encode.
func asJSON(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}

// awaitTurn waits while another run has the turn. It takes it at once from an earlier attempt of its own run.
func (s Store) awaitTurn(ctx context.Context, name, runID string, full bool) (*turn, error) {
	const resends = `(resend_asked or resent_at < now() - $5::interval or $4 and resent_by <> $2)`
	for {
		t := &turn{pool: s.Pool}
		err := s.Pool.QueryRow(ctx, `
			update feeds set turn = turn + 1, turn_run = $2, turn_until = now() + $3::interval, resend_asked = false,
				resend_from = case when `+resends+` then 0 else resend_from end,
				resent_at = case when `+resends+` then now() else resent_at end,
				resent_by = case when `+resends+` then $2 else resent_by end
			where name = $1 and (turn_run is null or turn_run = $2 or turn_until < now())
			returning definition, id, turn, created_at, resend_from, state`, name, runID, turnLength, full, resendEvery).
			Scan(&t.Feed, &t.id, &t.number, &t.createdAt, &t.resendFrom, &t.state)
		if !errors.Is(err, pgx.ErrNoRows) {
			return t, err
		}
		if err := s.Has(ctx, name); err != nil {
			return nil, err
		}
		ops.Progress(ctx)
		if err := ops.Sleep(ctx, 200*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// keep extends the turn until ctx ends.
func (t *turn) keep(ctx context.Context) {
	for ops.Sleep(ctx, turnLength/5) == nil {
		// If this fails for long, the turn is lost, and the next save says so.
		_, _ = t.pool.Exec(ctx, `update feeds set turn_until = now() + $3::interval where id = $1 and turn = $2`, t.id, t.number, turnLength)
	}
}

// save stores the state and some pages, unless the turn has been lost.
func (t *turn) save(ctx context.Context, pages ...*page) error {
	defer ops.Progress(ctx)
	return pgx.BeginTxFunc(ctx, t.pool, ledger.WriteTx, func(tx pgx.Tx) error {
		saved, err := tx.Exec(ctx, `update feeds set state = $3, resend_from = $4 where id = $1 and turn = $2`, t.id, t.number, asJSON(t.state), t.resendFrom)
		if err != nil {
			return err
		}
		if saved.RowsAffected() == 0 {
			return errOvertaken
		}
		return writePages(ctx, tx, t.id, pages)
	})
}

// end gives the turn up, and records how the sync went. One that was cancelled says nothing of the destination.
func (t *turn) end(ctx context.Context, failure error) error {
	cancelled, cause := failure != nil && errors.Is(context.Cause(ctx), context.Canceled), ""
	if failure != nil {
		cause = postgres.Storable(failure.Error())
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	ended, err := t.pool.Exec(ctx, `
		update feeds set turn_run = null, error = case when $3 then error else nullif($4, '') end,
			synced_at = case when $4 = '' then now() else synced_at end
		where id = $1 and turn = $2`, t.id, t.number, cancelled, cause)
	if err == nil && ended.RowsAffected() == 0 && t.sentValues {
		// Its values may have arrived after the newer ones of the sync that took over.
		_, err = t.pool.Exec(ctx, `update feeds set resend_asked = true where id = $1`, t.id)
	}
	return err
}
