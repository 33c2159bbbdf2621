package baseline

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

// dailyRows is as narrow as the month's scores allow: whole-number products, and no units or revenue.
const dailyRows = `create table daily_rows (logs bigint, day date, product integer, views integer, likes integer, orders integer)`

// monthQuery has one aggregate, in floating point, which is the fastest and here still exact.
func monthQuery(w board.Weights) string {
	return fmt.Sprintf(`
		select product, sum(views * %d::float8 + likes * %d::float8 + orders * %d::float8 + logs)::bigint as points
		from daily_rows where day between '%s' and '%s'
		group by product order by points desc, product limit %d`,
		w.View, w.Like, w.Order, seed.MonthStart.Format(time.DateOnly), seed.MonthDate, board.Depth)
}

// LoadMonth fills a plain table with the month's daily rows.
func LoadMonth(ctx context.Context, store *rig.Store, rows iter.Seq[seed.ProductDay]) error {
	if _, err := store.Pool.Exec(ctx, dailyRows); err != nil {
		return err
	}
	next, stop := iter.Pull(rows)
	defer stop()
	_, err := store.Pool.CopyFrom(ctx, pgx.Identifier{"daily_rows"}, []string{"logs", "day", "product", "views", "likes", "orders"},
		pgx.CopyFromFunc(func() ([]any, error) {
			if row, more := next(); more {
				return []any{row.Logs, row.Day, row.Product, row.Views, row.Likes, row.Orders}, nil
			}
			return nil, nil
		}))
	return err
}

// GroupBy ranks the month of LoadMonth with one query in PostgreSQL.
type GroupBy struct {
	store    *rig.Store
	settings string
}

// TuneGroupBy warms the table, tries the query with and without parallel workers, and keeps the faster.
// Either way it has the memory to hash every product.
func TuneGroupBy(ctx context.Context, store *rig.Store) (best GroupBy, err error) {
	if _, err := store.Pool.Exec(ctx, `select count(*) from daily_rows`); err != nil {
		return best, err
	}
	var least time.Duration
	for _, workers := range []int{0, 8} {
		tried := GroupBy{store, fmt.Sprint(`set local work_mem = '512MB'; set local max_parallel_workers_per_gather = `, workers)}
		took, err := rig.Time(func() error {
			_, err := tried.Month(ctx, board.Default)
			return err
		})
		if err != nil {
			return best, err
		}
		if least == 0 || took < least {
			best, least = tried, took
		}
	}
	return best, nil
}

// Month returns the month's board under some weights.
func (g GroupBy) Month(ctx context.Context, w board.Weights) (top board.Board, err error) {
	err = pgx.BeginFunc(ctx, g.store.Pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, g.settings); err != nil {
			return err
		}
		var (
			product int
			points  int64
		)
		rows, _ := tx.Query(ctx, monthQuery(w))
		_, err := pgx.ForEachRow(rows, []any{&product, &points}, func() error {
			top = append(top, board.NewLine(strconv.Itoa(product), points))
			return nil
		})
		return err
	})
	return top, err
}
