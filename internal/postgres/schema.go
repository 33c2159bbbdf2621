package postgres

import (
	"errors"
	"fmt"
	"io/fs"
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
