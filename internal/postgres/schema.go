package postgres

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// SchemaQuery is an expression for the number of the database's last migration.
const SchemaQuery = `(select max(version_id) from schema_migrations)`

// Schema is the number of this program's last migration.
var Schema = func() int {
	files, _ := fs.ReadDir(migrations, "migrations") // they are embedded
	return len(files)
}()

// The ways in which a database can be of another release.
var (
	ErrOlderSchema = errors.New("the database has no schema yet, or an older one: run shelfrank migrate")
	ErrNewerSchema = errors.New("this process is older than the database: upgrade it")
)

// CheckSchema returns an error unless a database's schema is this program's.
func CheckSchema(stored int) error {
	switch {
	case stored < Schema:
		return ErrOlderSchema
	case stored > Schema:
		return fmt.Errorf("%w (it knows schema %d, and the database has %d)", ErrNewerSchema, Schema, stored)
	}
	return nil
}

//go:embed migrations/*.sql
var migrations embed.FS

// Migrate brings the schema up to date and returns how many migrations that took.
// Any number of processes may call it at once.
func Migrate(ctx context.Context, pool *pgxpool.Pool) (applied int, err error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return 0, err
	}
	db := stdlib.OpenDBFromPool(pool)
	defer func() { err = errors.Join(err, db.Close()) }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files, goose.WithTableName("schema_migrations"))
	if err != nil {
		return 0, err
	}
	// A transaction's lock, on a connection of its own, also holds behind PgBouncer.
	err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `select pg_advisory_xact_lock(hashtext('shelfrank migrate'))`); err != nil {
			return err
		}
		results, err := provider.Up(ctx)
		applied = len(results)
		return err
	})
	if err != nil {
		return applied, fmt.Errorf("migrate: %w", err)
	}
	return applied, nil
}
