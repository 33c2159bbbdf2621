package ledger

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Publication describes a published week or month. Package publish writes them.
type Publication struct {
	Edition      ranking.Edition
	Version      Version // of the ledger that it is right for; 0 if it has to be built again
	Depth        int
	Complete     bool // it holds every product with a score
	WindowDays   int
	Weights      ranking.Weights
	AggregatedAt time.Time
	RunID        string
}

// PublicationColumns are those of boards that Fields scans.
const PublicationColumns = `period, last_day - date '1970-01-01', version, depth, complete, window_days, weights, aggregated_at, run_id`

// Fields returns where to scan the PublicationColumns.
func (p *Publication) Fields() []any {
	return []any{&p.Edition.Period, (*int32)(&p.Edition.Last), &p.Version, &p.Depth, &p.Complete, &p.WindowDays, &p.Weights, &p.AggregatedAt, &p.RunID}
}

func readPublications(ctx context.Context, db Querier) ([]Publication, error) {
	rows, _ := db.Query(ctx, `select `+PublicationColumns+` from boards`)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (p Publication, err error) {
		err = row.Scan(p.Fields()...)
		return p, err
	})
}
