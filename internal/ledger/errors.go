package ledger

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shelfrank/shelfrank/internal/facts"
)

// PostgreSQL's error codes.
const (
	sequenceExhausted  = "2200H"
	idleInTransaction  = "25P03"
	undefinedTable     = "42P01"
	lockNotAvailable   = "55P03"
	statementCancelled = "57014"
)

// Classes of PostgreSQL's error codes.
const (
	dataException        = "22"
	constraintViolation  = "23"
	programLimitExceeded = "54"
)

// sharedTables are written by bookings whatever they hold, so a constraint that fails there blames no event.
var sharedTables = []string{"ledger_head", "ledger_versions", "positions", "journal", "buckets", "coverage", "products", "named_products"}

// Unbookable reports whether Book failed for what the batch holds, so that trying it again as it is cannot help.
// PostgreSQL uses a few of these codes for its own troubles too: before giving up on an event, see that an
// empty batch can be booked.
func Unbookable(err error) bool {
	failure, fromPostgres := errors.AsType[*pgconn.PgError](err)
	if !fromPostgres {
		return errors.Is(err, facts.ErrDamaged)
	}
	inClass := func(class string) bool { return strings.HasPrefix(failure.Code, class) }
	return (inClass(dataException) || inClass(constraintViolation) || inClass(programLimitExceeded)) &&
		failure.Code != sequenceExhausted && !slices.Contains(sharedTables, failure.TableName)
}

// TimedOut reports whether Book ran out of time. A smaller batch may not, but an outage looks the same.
func TimedOut(err error) bool {
	return WorkedTooLong(err) || hasCode(err, statementCancelled) || errors.Is(err, context.DeadlineExceeded)
}

// WorkedTooLong reports whether PostgreSQL ended a booking because this process took too long between two
// statements. Of all timeouts, only this one cannot come from a slow or locked database.
func WorkedTooLong(err error) bool {
	return hasCode(err, idleInTransaction)
}

// Invalid is the error for a change that the shop's state does not allow. Its message is for whoever asked.
type Invalid struct{ error }

func hasCode(err error, code string) bool {
	failure, found := errors.AsType[*pgconn.PgError](err)
	return found && failure.Code == code
}
