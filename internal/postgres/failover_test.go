package postgres_test

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestAPoolLeavesConnectionsThatAreReadOnly(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), testenv.Postgres(t)
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	admin, err := pgx.Connect(ctx, url)
	must(nil, err)
	defer func() { _ = admin.Close(ctx) }()
	must(admin.Exec(ctx, `create table notes (n int)`))
	// A session keeps the setting that it began with, as one stays with a server that has become a standby.
	alter := `alter database ` + admin.Config().Database + ` set default_transaction_read_only = `
	must(admin.Exec(ctx, alter+`on`))

	open := func() (write, readOnly func() bool) {
		pool, err := postgres.Open(ctx, url)
		must(nil, err)
		t.Cleanup(pool.Close)
		write = func() bool {
			_, err := pool.Exec(ctx, `insert into notes values (1)`)
			return err == nil
		}
		return write, func() (on bool) {
			must(nil, pool.QueryRow(ctx, `select current_setting('transaction_read_only')::boolean`).Scan(&on))
			return on
		}
	}
	write, _ := open()
	_, readerIsReadOnly := open()
	if write() || !readerIsReadOnly() {
		t.Fatal("the database takes writes")
	}

	must(admin.Exec(ctx, alter+`off`))
	testenv.Eventually(t, "writes succeed", write)
	testenv.Eventually(t, "a pool that only reads has moved too", func() bool { return !readerIsReadOnly() })
}
