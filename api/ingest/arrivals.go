package ingest

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/ops"
)

const (
	// arrivalsKept is how long a retry of an event without a time is recognised, at least.
	arrivalsKept = 24 * time.Hour
	// Each request prunes as many old arrivals as it adds, and this many more, so no backlog lasts.
	extraPruned    = 100
	arrivalTimeout = 2 * time.Second
)

var arrivalTrouble = ops.RequestTrouble("note arrivals of posted events")

// The insert locks rows in one order and the delete waits for none, so requests cannot deadlock.
const noteArrivals = `
	with pruned as (
		delete from arrivals where digest = any(array(
			select digest from arrivals where arrived < $3 and digest <> all($1::bytea[])
			order by arrived limit $4 for update skip locked)))
	insert into arrivals select digest, $2 from unnest($1::bytea[]) digest order by digest
	on conflict (digest) do update set arrived = arrivals.arrived
	returning digest, arrived`

// useFirstArrival gives each event without a time that of its first try. Without
// PostgreSQL the events keep the time of this try, unless that could change a count.
func (a *API) useFirstArrival(ctx context.Context, r *idempotency, now time.Time) error {
	if len(r.withoutTime) == 0 {
		return nil
	}
	var digests [][]byte
	for digest := range r.withoutTime {
		digests = append(digests, []byte(digest))
	}
	limited, cancel := context.WithTimeout(ctx, arrivalTimeout)
	defer cancel()
	rows, _ := a.config.Ledger.Pool().Query(limited, noteArrivals, digests, now, now.Add(-arrivalsKept), len(digests)+extraPruned) // rows repeats the error
	var (
		digest []byte
		first  time.Time
	)
	_, err := pgx.ForEachRow(rows, []any{&digest, &first}, func() error {
		r.withoutTime[string(digest)].setTime(first)
		return nil
	})
	if err == nil {
		return nil
	}
	arrivalTrouble.Note(ctx, err)
	if r.timeMatters {
		return fmt.Errorf("note the arrival of an Idempotency-Key: %w", err)
	}
	return nil
}
