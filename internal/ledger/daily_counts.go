package ledger

import (
	"bytes"
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// HasRows reports whether a bucket is also kept as plain rows, in daily_counts.
func HasRows(b ranking.Bucket) bool { return b.Series == 0 && b.Grain == ranking.Days }

// addToDailyCounts adds counts to a day's plain rows.
func addToDailyCounts(ctx context.Context, tx pgx.Tx, b ranking.Bucket, tail *cells.Tally) error {
	var hasRows bool
	if err := tx.QueryRow(ctx, `select exists (select from daily_counts where day = $1)`, ranking.Day(b.Slot).Time()).Scan(&hasRows); err != nil {
		return err
	}
	if hasRows {
		return addToRows(ctx, tx, b, tail)
	}
	return copyNewRows(ctx, tx, ranking.Day(b.Slot), tail)
}

// copyNewRows writes the rows of a day that has none, as after an import, several times faster than addToRows would.
func copyNewRows(ctx context.Context, tx pgx.Tx, day ranking.Day, counts *cells.Tally) error {
	var rows []byte
	date := day.String()
	for product, c := range counts.All() {
		rows = append(rows, date...)
		for _, number := range [...]int64{int64(product), c.Views, c.Likes, c.Orders, c.Logs, c.Units} {
			rows = strconv.AppendInt(append(rows, '\t'), number, 10)
		}
		rows = append(append(append(rows, '\t'), c.Revenue.Decimal(4)...), '\n')
	}
	_, err := tx.Conn().PgConn().CopyFrom(ctx, bytes.NewReader(rows), `copy daily_counts (day, product, views, likes, orders, logs, units, revenue) from stdin`)
	return err
}

// addToRows adds counts to the rows of a day that has some.
func addToRows(ctx context.Context, tx pgx.Tx, b ranking.Bucket, tail *cells.Tally) error {
	const rowsPerStatement = 50_000
	var (
		products                          []int32
		views, likes, orders, logs, units []int64
		revenues                          []string
	)
	flush := func() error {
		_, err := tx.Exec(ctx, `
			insert into daily_counts as d (day, product, views, likes, orders, logs, units, revenue)
			select date '1970-01-01' + $1::integer, *
			from unnest($2::integer[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[], $8::text[]::numeric[])
			on conflict (day, product) do update
			set views = d.views + excluded.views, likes = d.likes + excluded.likes, orders = d.orders + excluded.orders,
			    logs = d.logs + excluded.logs, units = d.units + excluded.units, revenue = d.revenue + excluded.revenue`,
			b.Slot, products, views, likes, orders, logs, units, revenues)
		products, views, likes, orders, logs, units, revenues = nil, nil, nil, nil, nil, nil, nil
		return err
	}
	for product, c := range tail.All() {
		products, views, likes, orders = append(products, int32(product)), append(views, c.Views), append(likes, c.Likes), append(orders, c.Orders)
		logs, units, revenues = append(logs, c.Logs), append(units, c.Units), append(revenues, c.Revenue.Decimal(4))
		if len(products) == rowsPerStatement {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}
