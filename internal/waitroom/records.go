package waitroom

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// record is a row of the rooms table.
type record struct {
	Name     string
	Settings Settings
	Version  int64
	Created  int64
	Deleted  bool
}

const (
	recordColumns = `name, settings, version, created, deleted_at IS NOT NULL`
	clockVersion  = `(extract(epoch FROM statement_timestamp()) * 1000)::bigint`
	nextVersion   = `greatest(rooms.version + 1, ` + clockVersion + `)`
	deletedKept   = `interval '7 days'`
)

type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

func queryRecord(ctx context.Context, db querier, sql string, values ...any) (record, error) {
	rows, _ := db.Query(ctx, sql, values...) // CollectOneRow returns the error
	found, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[record])
	if errors.Is(err, pgx.ErrNoRows) {
		return record{}, ErrNoRoom
	}
	if err != nil {
		return record{}, fmt.Errorf("store room: %w", err)
	}
	return found, nil
}

func loadRecords(ctx context.Context, db querier) ([]record, error) {
	rows, _ := db.Query(ctx, `SELECT `+recordColumns+` FROM rooms
		WHERE deleted_at IS NULL OR deleted_at > now() - `+deletedKept+` ORDER BY name`)
	records, err := pgx.CollectRows(rows, pgx.RowToStructByPos[record])
	if err != nil {
		return nil, fmt.Errorf("load rooms: %w", err)
	}
	return records, nil
}

func saveRecord(ctx context.Context, db querier, name string, settings Settings) (record, error) {
	encoded, err := json.Marshal(settings)
	if err != nil {
		return record{}, fmt.Errorf("store room: %w", err)
	}
	return queryRecord(ctx, db, `
		INSERT INTO rooms (name, settings, version, created) VALUES ($1, $2, `+clockVersion+`, `+clockVersion+`)
		ON CONFLICT (name) DO UPDATE SET
			settings = excluded.settings,
			version = `+nextVersion+`,
			created = CASE WHEN rooms.deleted_at IS NULL THEN rooms.created ELSE `+nextVersion+` END,
			deleted_at = NULL
		RETURNING `+recordColumns, name, string(encoded))
}

func editRecord(ctx context.Context, db *pgxpool.Pool, name string, edit func(*Settings) error) (saved record, err error) {
	err = pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		current, err := queryRecord(ctx, tx, `SELECT `+recordColumns+` FROM rooms WHERE name = $1 AND deleted_at IS NULL FOR UPDATE`, name)
		if err != nil {
			return err
		}
		if err := edit(&current.Settings); err != nil {
			return err
		}
		if err := current.Settings.check(); err != nil {
			return err
		}
		saved, err = saveRecord(ctx, tx, name, current.Settings)
		return err
	})
	return saved, err
}

func deleteRecord(ctx context.Context, db querier, name string) (record, error) {
	return queryRecord(ctx, db, `
		WITH pruned AS (DELETE FROM rooms WHERE deleted_at < now() - `+deletedKept+`)
		UPDATE rooms SET deleted_at = now(), version = `+nextVersion+`
		WHERE name = $1 AND deleted_at IS NULL
		RETURNING `+recordColumns, name)
}
