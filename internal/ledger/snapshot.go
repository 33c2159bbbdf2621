package ledger

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Snapshot is the ledger at one version, however long it is looked at. It holds up no writer.
// It is for one goroutine, and a function that it calls must not use it.
type Snapshot struct {
	// News hold every bucket and every publication.
	News

	// Querier reads the tables as they stood.
	Querier

	ledger *Ledger
}

// Inspect calls look with a snapshot of the present, which is valid only during the call.
func (l *Ledger) Inspect(ctx context.Context, look func(*Snapshot) error) error {
	return pgx.BeginTxFunc(ctx, l.pool, snapshotTx("10min"), func(tx pgx.Tx) error {
		news, err := l.readNews(ctx, tx, Head{})
		if err != nil {
			return fmt.Errorf("read ledger: %w", err)
		}
		return look(&Snapshot{news, tx, l})
	})
}

// Listings visits every product.
func (s *Snapshot) Listings(ctx context.Context, visit func(*Listing)) error {
	return s.ledger.readListings(ctx, s, 0, visit)
}

// Sum returns the counts of some series in a window.
func (s *Snapshot) Sum(ctx context.Context, series []ranking.Series, window ranking.Window) (*cells.Tally, error) {
	sum := new(cells.Tally)
	return sum, sumInto(ctx, s, sum, series, window, cells.AllShards, s.Head.Version)
}

// Rates returns the rates of other currencies.
func (s *Snapshot) Rates(ctx context.Context) (facts.RateOf, error) {
	return s.ledger.ratesOf(ctx, s, s.Definitions)
}

// Unbuilt is a span of days whose changes after a version are on no published board.
type Unbuilt struct {
	Span  ranking.Span
	After Version
}

// FirstChanges returns when each span first changed after its version, or 0 if it has not. Where the
// journal has been pruned, the answer is the earliest change that is still known.
func (s *Snapshot) FirstChanges(ctx context.Context, spans []Unbuilt) ([]Version, error) {
	var firsts, lasts, versions []int64
	for _, u := range spans {
		firsts, lasts, versions = append(firsts, int64(u.Span.First)), append(lasts, int64(u.Span.Last)), append(versions, int64(u.After))
	}
	rows, _ := s.Query(ctx, `
		select (select coalesce(min(least(b.version, (select min(version) from journal where series = b.series and grain = 'day' and slot = b.slot and version > u.after))), 0)
		        from buckets b where b.series = any($4) and b.grain = 'day' and b.slot between u.first and u.last and b.version > u.after)
		from unnest($1::bigint[], $2::bigint[], $3::bigint[]) with ordinality u (first, last, after, place) order by u.place`, firsts, lasts, versions, s.Definitions.WholeShop())
	changes, err := pgx.CollectRows(rows, pgx.RowTo[Version])
	if err != nil {
		return nil, fmt.Errorf("find first changes: %w", err)
	}
	return changes, nil
}
