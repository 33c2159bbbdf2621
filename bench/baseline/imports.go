package baseline

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/rig"
)

// Import is one COPY of CSV files into a plain table, and one INSERT ... GROUP BY into daily rows.
// It keeps no duplicate rules.
type Import struct {
	columns string // of the files
	daily   string // selects day, product, views, orders, units and amount
	points  string // what a daily row gives on the board
}

// The imports: of the Online Retail data set and of seeded order lines, ranked by units, and of seeded views, ranked by score.
var (
	RetailImport = Import{
		columns: `invoice text, product text collate "C", name text, quantity integer, at timestamp, price numeric, customer text, country text`,
		daily:   `at::date, product, 0, count(*), sum(quantity), sum(quantity * price) from lines where price >= 0`,
		points:  fmt.Sprint("units * ", board.Point),
	}
	OrdersImport = Import{
		columns: `"order" text, product text collate "C", quantity integer, price numeric, at timestamp`,
		daily:   `at::date, product, 0, count(*), sum(quantity), sum(quantity * price) from lines`,
		points:  RetailImport.points,
	}
	ViewsImport = Import{
		columns: `product text collate "C", at timestamp`,
		daily:   `at::date, product, count(*), 0, 0, 0 from lines`,
		points:  fmt.Sprint("views * ", board.Default.View),
	}
)

// Run imports files that each start with a header.
func (i Import) Run(ctx context.Context, store *rig.Store, files []string) error {
	var bodies []io.Reader
	for _, path := range files {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		_, body, _ := bytes.Cut(text, []byte("\n"))
		bodies = append(bodies, bytes.NewReader(body))
	}
	return pgx.BeginFunc(ctx, store.Pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `
			create table lines (`+i.columns+`);
			create table daily (day date, product text collate "C", views bigint, orders bigint, units bigint, amount numeric, primary key (day, product))`); err != nil {
			return err
		}
		if _, err := tx.Conn().PgConn().CopyFrom(ctx, io.MultiReader(bodies...), `copy lines from stdin (format csv, freeze)`); err != nil {
			return err
		}
		// Hashing is faster than the sort that a table without statistics can get.
		_, err := tx.Exec(ctx, `set local work_mem = '512MB'; set local enable_sort = off; insert into daily select `+i.daily+` group by 1, 2`)
		return err
	})
}

// Board returns the board of the days from first to last.
func (i Import) Board(ctx context.Context, store *rig.Store, first, last string) (board.Board, error) {
	var (
		product string
		points  int64
	)
	tally := board.Tally{}
	rows, _ := store.Pool.Query(ctx, `select product, sum(`+i.points+`)::bigint from daily where day between $1::text::date and $2::text::date group by 1`, first, last)
	_, err := pgx.ForEachRow(rows, []any{&product, &points}, func() error { tally[product] = points; return nil })
	return tally.Top(), err
}
