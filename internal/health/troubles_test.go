package health

import (
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestAnyErrorTextCanBeStoredAndOnlyUnhealthyTroublesAreProblems(t *testing.T) {
	t.Parallel()
	c, _ := newChecker(t)
	trouble := ledger.Trouble{Role: "worker", Host: "h", Task: "build", Error: oneLine("a\x00\xff\nb" + strings.Repeat("é", 5000)), Since: time.Now()}
	for _, want := range [][]string{nil, {`"build" of the worker on h`, "a?; bé"}} {
		trouble.Unhealthy = want != nil
		must(0, c.Ledger.SetTroubles(t.Context(), "process", []ledger.Trouble{trouble}))
		report := c.Check(t.Context())
		if wantProblems(t, report, DefaultLimits, want...); len(report.Ledger.Troubles) != 1 {
			t.Errorf("the troubles are %+v", report.Ledger.Troubles)
		}
	}
}

func TestAReadOnlyDatabaseIsAProblem(t *testing.T) {
	t.Parallel()
	pool := must(postgres.Open(t.Context(), testenv.Postgres(t)))
	defer pool.Close()
	must(postgres.Migrate(t.Context(), pool))
	c := Checker{Ledger: must(ledger.Open(t.Context(), pool, ledger.Shop{Timezone: "UTC"})), Timeout: time.Minute}
	must(pool.Exec(t.Context(), `alter database `+pool.Config().ConnConfig.Database+` set default_transaction_read_only = on`))
	pool.Reset()
	wantProblems(t, c.Check(t.Context()), DefaultLimits, "PostgreSQL is read-only")
}
