package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Version numbers the changes to the ledger. It is the time of the change in microseconds,
// kept rising, so none is given out twice even after a restore from a backup.
type Version int64

// clockVersion is an SQL expression for the present time as a Version.
const clockVersion = `(extract(epoch from clock_timestamp()) * 1000000)::bigint`

// stillKnown returns ErrUnknownVersion if a version has been pruned or lost.
func stillKnown(ctx context.Context, tx pgx.Tx, v Version) error {
	found, err := tx.Exec(ctx, `select from ledger_versions where version = $1`, v)
	if err == nil && found.RowsAffected() == 0 {
		return ErrUnknownVersion
	}
	return err
}

// Behind returns for how long the ledger has been past a version, as far as it remembers.
func (l *Ledger) Behind(ctx context.Context, v Version) (time.Duration, error) {
	var microseconds int64
	err := l.pool.QueryRow(ctx, `select coalesce(`+clockVersion+` - min(version), 0) from ledger_versions where version > $1`, v).Scan(&microseconds)
	if err != nil {
		return 0, fmt.Errorf("find the next version: %w", err)
	}
	return time.Duration(max(microseconds, 0)) * time.Microsecond, nil
}

// forgetVersions makes every process read the ledger afresh, as after a restore.
func (c *change) forgetVersions() {
	c.forgotVersions = true
	c.writes.Queue(`delete from ledger_versions where version < $1`, c.version)
	c.stampCatalog()
}

// stampDefinitions makes every process read the definitions again.
func (c *change) stampDefinitions() {
	c.writes.Queue(`update ledger_head set definitions_version = version`)
}

// stampCatalog makes every process read the products that this change has stamped.
func (c *change) stampCatalog() { c.writes.Queue(`update ledger_head set catalog_version = version`) }

// stampParents tells every process that counts may belong to other top parents than before.
func (c *change) stampParents() { c.writes.Queue(`update ledger_head set parents_version = version`) }
