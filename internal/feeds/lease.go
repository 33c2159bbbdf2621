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
	// leaseLength is how long other runs wait for a sync whose worker has died.
	leaseLength = 15 * time.Second
	// resendEvery is just under a day, or a daily sync that starts a moment sooner than the last would skip the resend.
	resendEvery = 24*time.Hour - 5*time.Minute
)

var errLeaseLost = errors.New("another sync has taken over, or the feed was removed")

// lease is the right to sync a feed. A sync reads the ledger only once it has the lease, so a later lease has newer values.
type lease struct {
	Feed
	pool       *pgxpool.Pool
	id, number int64
	createdAt  time.Time
	// resendFrom is the first page that is to be sent whether or not it has changed, or pageCount.
	resendFrom int
	state      state
	// sentValues is set once a request with values has gone out.
	sentValues bool
}

// state is what one sync leaves for the next, besides the pages.
type state struct {
	Scale scale `json:"scale,omitzero"`
	// IndexID tells one index from another that has taken its name.
	IndexID string `json:"indexId,omitempty"`
	// MaybeCreated are the Meilisearch documents that an update may have created.
	MaybeCreated []string     `json:"maybeCreated,omitempty"`
	Webhook      webhookState `json:"webhook,omitzero"`
}

// asJSON is for this package's own types, which always encode.
func asJSON(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}

// acquireLease waits while another run has the lease. It takes it at once from an earlier attempt of its own run.
// It also starts a resend of everything if that was asked for, or is due, or full is set and this run has not started one yet.
func (s Store) acquireLease(ctx context.Context, name, runID string, full bool) (*lease, error) {
	const resends = `(resend_asked or resent_at < now() - $5::interval or $4 and resent_by <> $2)`
	for {
		l := &lease{pool: s.Pool}
		err := s.Pool.QueryRow(ctx, `
			update feeds set lease = lease + 1, lease_run = $2, lease_until = now() + $3::interval, resend_asked = false,
				resend_from = case when `+resends+` then 0 else resend_from end,
				resent_at = case when `+resends+` then now() else resent_at end,
				resent_by = case when `+resends+` then $2 else resent_by end
			where name = $1 and (lease_run is null or lease_run = $2 or lease_until < now())
			returning definition, id, lease, created_at, resend_from, state`, name, runID, leaseLength, full, resendEvery).
			Scan(&l.Feed, &l.id, &l.number, &l.createdAt, &l.resendFrom, &l.state)
		if !errors.Is(err, pgx.ErrNoRows) {
			return l, err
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

// renew extends the lease until ctx ends.
func (l *lease) renew(ctx context.Context) {
	for ops.Sleep(ctx, leaseLength/5) == nil {
		// If this fails for long, the lease is lost, and the next save says so.
		_, _ = l.pool.Exec(ctx, `update feeds set lease_until = now() + $3::interval where id = $1 and lease = $2`, l.id, l.number, leaseLength)
	}
}

// save stores the state and some pages, unless the lease has been lost.
func (l *lease) save(ctx context.Context, pages ...*page) error {
	defer ops.Progress(ctx)
	return pgx.BeginTxFunc(ctx, l.pool, ledger.WriteTx, func(tx pgx.Tx) error {
		saved, err := tx.Exec(ctx, `update feeds set state = $3, resend_from = $4 where id = $1 and lease = $2`, l.id, l.number, asJSON(l.state), l.resendFrom)
		if err != nil {
			return err
		}
		if saved.RowsAffected() == 0 {
			return errLeaseLost
		}
		return writePages(ctx, tx, l.id, pages)
	})
}

// release gives the lease up, and records how the sync went. A cancelled sync leaves the last error as it is.
func (l *lease) release(ctx context.Context, failure error) error {
	cancelled, cause := failure != nil && errors.Is(context.Cause(ctx), context.Canceled), ""
	if failure != nil {
		cause = postgres.Storable(failure.Error())
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	released, err := l.pool.Exec(ctx, `
		update feeds set lease_run = null, error = case when $3 then error else nullif($4, '') end,
			synced_at = case when $4 = '' then now() else synced_at end
		where id = $1 and lease = $2`, l.id, l.number, cancelled, cause)
	if err == nil && released.RowsAffected() == 0 && l.sentValues {
		// Its values may have arrived after the newer ones of the sync that took over.
		_, err = l.pool.Exec(ctx, `update feeds set resend_asked = true where id = $1`, l.id)
	}
	return err
}
