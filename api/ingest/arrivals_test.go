package ingest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func (f *fixture) withDatabase() *fixture {
	f.t.Helper()
	if _, err := postgres.Migrate(f.t.Context(), f.useDatabase(testenv.Postgres(f.t))); err != nil {
		f.t.Fatal(err)
	}
	if err := f.config.Ledger.Await(f.t.Context()); err != nil {
		f.t.Fatal(err)
	}
	return f
}

// The ledger counts a return once for each time, and lets the latest like or update stand.
func TestARetryHasTheTimeOfTheFirstTryWithPostgresAlone(t *testing.T) {
	f := newFixture(t).withDatabase()
	try := func(body string) []string {
		f.expect(f.post("", body, "Idempotency-Key", "a"), http.StatusAccepted, "")
		return f.records(1)
	}
	for _, body := range []string{giveBack, like, strings.Replace(like, "LIKED", "UNLIKED", 1), update} {
		if diff := cmp.Diff(try(body), try(body)); diff != "" {
			t.Errorf("the retry differs:\n%s", diff)
		}
	}
}

func TestARetryIsRecognisedWhenTheEventBesideItIsJudgedDifferently(t *testing.T) {
	f := newFixture(t).withDatabase()
	const body = `[` + giveBack + `,{"eventType":"ORDER_CREATED","orderId":2,"productId":1,"currency":"USD"}]`
	f.expect(f.post("", body, "Idempotency-Key", "a"), http.StatusAccepted, `"accepted":2`)
	first := f.records(2)[0]
	if _, err := f.config.Ledger.ClaimCurrency(t.Context(), "EUR"); err != nil {
		t.Fatal(err)
	}
	f.expect(f.post("", body, "Idempotency-Key", "a"), http.StatusAccepted, `"accepted":1`)
	if retry := f.records(2); !slices.Contains(retry, first) {
		t.Errorf("the return was first %s, and then one of %q", first, retry)
	}
}

func TestWithoutPostgresOnlyEventsThatNeedTheirFirstTimeMustWait(t *testing.T) {
	f := newFixture(t).withDatabase()
	f.config.Ledger.Pool().Close()
	a := f.replica()
	for body, want := range map[string]int{
		view: 202,
		`{"eventType":"ORDER_CREATED","orderId":1,"productId":1}`:              202,
		`{"eventType":"ORDER_CANCELLED","orderId":1}`:                          503,
		strings.Replace(giveBack, "{", `{"occurredAt":"2026-04-15T10:00",`, 1): 202,
		giveBack: 503,
		like:     503,
		update:   503,
	} {
		if w := f.postTo(a, "", body, "Idempotency-Key", "a"); w.Code != want {
			t.Errorf("%s: got %d %s", body, w.Code, w.Body)
		}
		f.expect(f.postTo(a, "", body), http.StatusAccepted, `"accepted":1`)
	}
	wantFailing(t, arrivalTrouble)
	if got := len(f.read()); got != 3+7 {
		t.Errorf("Kafka has %d records, want one for each 202", got)
	}
}

func TestEachPostPrunesSomeOldArrivals(t *testing.T) {
	f := newFixture(t).withDatabase()
	_, err := f.config.Ledger.Pool().Exec(t.Context(), `
		insert into arrivals select int4send(n), now() - interval '25 hours' from generate_series(1, 150) n
		union all select 'recent', now() - interval '23 hours'`)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []int{151 + 1 - 101, 3} {
		f.expect(f.post("", like, "Idempotency-Key", fmt.Sprint(i)), http.StatusAccepted, "")
		var got int
		if err := f.config.Ledger.Pool().QueryRow(t.Context(), `select count(*) from arrivals`).Scan(&got); err != nil || got != want {
			t.Errorf("post %d left %d arrivals, want %d: %v", i, got, want, err)
		}
	}
}
