// Package postgres connects to PostgreSQL and keeps its schema up to date.
package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Open returns a pool that connects when first used, so a role can start before the server does.
func Open(ctx context.Context, url string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's message can quote the URL, password included.
		return nil, errors.New("the database URL is not valid; it looks like postgres://user:password@host:5432/name")
	}
	// No named statements: they break behind PgBouncer, and a generic plan
	// made for ten products is a poor one for a hundred thousand.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	config.MaxConns = max(config.MaxConns, 8)
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	config.AfterConnect = func(_ context.Context, conn *pgx.Conn) error {
		conn.PgConn().CustomData()[checkedAt] = time.Now()
		return nil
	}
	config.PrepareConn = func(ctx context.Context, conn *pgx.Conn) (bool, error) { return isReusable(ctx, conn), nil }
	return pgxpool.NewWithConfig(ctx, config)
}

const (
	// checkedAt is the key under which a connection holds the time when it was opened or last checked.
	checkedAt     = "checkedAt"
	checkInterval = 2 * time.Second
	checkTimeout  = 5 * time.Second
)

// isReusable reports whether a pooled connection should be used again. After a failover, the old primary may keep its
// connections as a standby, and only a new connection reaches the new primary. New ones are used unchecked
// for a moment, so reads go on while there is no primary.
func isReusable(ctx context.Context, conn *pgx.Conn) bool {
	data := conn.PgConn().CustomData()
	if checked, _ := data[checkedAt].(time.Time); time.Since(checked) < checkInterval {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	readOnly, err := ReadOnly(ctx, conn)
	data[checkedAt] = time.Now()
	return err == nil && !readOnly
}

// ReadOnly reports whether db, a connection or a pool, refuses writes.
func ReadOnly(ctx context.Context, db interface {
	QueryRow(context.Context, string, ...any) pgx.Row
}) (readOnly bool, err error) {
	err = db.QueryRow(ctx, `select current_setting('transaction_read_only')::boolean`).Scan(&readOnly)
	return readOnly, err
}
