package baseline

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/internal/devstack"
)

// DuckDB is a running `duckdb` program that holds the month in memory, and uses every core.
type DuckDB struct{ *program }

// OpenDuckDB gives DuckDB the rows of LoadMonth, through a file in scratch, and warms it with one query.
func OpenDuckDB(ctx context.Context, store *rig.Store, scratch string) (*DuckDB, error) {
	path, err := devstack.FindOrInstall(ctx, "duckdb", "duckdb-cli=1.5.1")
	if err != nil {
		return nil, err
	}
	if err := exportRows(ctx, store, filepath.Join(scratch, "daily_rows.csv")); err != nil {
		return nil, err
	}
	d := new(DuckDB)
	if d.program, err = startProgram(ctx, scratch, path, "-batch", "-bail", "-list", "-noheader", "-separator", " "); err != nil {
		return nil, err
	}
	if _, err := d.query(dailyRows + `; copy daily_rows from 'daily_rows.csv' (header false);` + monthQuery(board.Default)); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func exportRows(ctx context.Context, store *rig.Store, path string) error {
	conn, err := store.Pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	_, err = conn.Conn().PgConn().CopyTo(ctx, out, `copy daily_rows to stdout (format csv)`)
	return errors.Join(err, out.Flush(), file.Close())
}

// Month returns the month's board under some weights.
func (d *DuckDB) Month(_ context.Context, w board.Weights) (board.Board, error) {
	return d.query(monthQuery(w))
}

func (d *DuckDB) query(sql string) (top board.Board, err error) {
	err = d.ask(sql+";\nselect 'end';", func(line string) error {
		var (
			product string
			points  int64
		)
		_, err := fmt.Sscan(line, &product, &points)
		top = append(top, board.NewLine(product, points))
		return err
	})
	return top, err
}
