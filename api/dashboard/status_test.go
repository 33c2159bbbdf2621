package dashboard_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestAgesFollowTheClockWithoutAKey(t *testing.T) {
	s := newShop(t)
	for range 3 {
		s.view("3", 1, 0)
		before := time.Now().Unix()
		ages := s.get("/api/v1/status", "").Get("data.boards.#.ageSeconds").Array()
		took := time.Now().Unix() - before
		for _, age := range ages[:2] {
			if (age.Int()-before%60+60)%60 > took {
				t.Errorf("an age is %s at second %d of the minute", age.Raw, before%60)
			}
		}
	}
}

func TestStatusNamesWhatFailsInEachRole(t *testing.T) {
	t.Parallel()
	database := testenv.Postgres(t)
	d := testenv.Deploy(t, "SHELFRANK_DATABASE_URL="+database, "SHELFRANK_ADMIN_KEY="+adminKey, "SHELFRANK_TEMPORAL_ADDRESS="+testenv.TemporalAddress(t))
	d.Run("migrate")
	db := connect(t, database)
	sql := func(statement string) {
		_, err := db.Exec(t.Context(), statement)
		must(t, err)
	}
	status := func(flags ...string) string {
		out, _ := d.Command(append([]string{"status"}, flags...)...).Output() // without a worker, it exits with 1
		return string(out)
	}
	trouble := func(task string) gjson.Result {
		return gjson.Get(status("--format", "json"), `ledger.troubles.#(task=="`+task+`")`)
	}
	api := d.ReadyAPI("--route-limits", "/api/v1/groups=1/1h")

	t.Log("a failure that lasts is shown, and only to those with a key")
	sql(`alter table rooms rename to mislaid`)
	testenv.Eventually(t, "the task is unhealthy", func() bool { return trouble("sync rooms").Get("unhealthy").Bool() })
	const cause = `relation "rooms" does not exist`
	if got := trouble("sync rooms"); got.Get("role").Str != "api" || !strings.Contains(got.Get("error").Str, cause) || got.Get("since").Time().IsZero() {
		t.Errorf("the trouble is %s", got.Raw)
	}
	if table := status(); !strings.Contains(table, "FAILING TASK") || !strings.Contains(table, `the task "sync rooms" of the api`) {
		t.Errorf("status printed:\n%s", table)
	}
	testenv.Eventually(t, "the dashboard has it", func() bool {
		return strings.Contains(gjson.Get(api.Get("/api/v1/status", adminKey).Body, "data.problems").Raw, "sync rooms")
	})
	if public := api.Get("/api/v1/status", "").Body; strings.Contains(public, "rooms") || !strings.Contains(public, `"healthy":false`) {
		t.Errorf("without a key: %s", public)
	}
	if !strings.Contains(api.Metrics(), `shelfrank_task_failing{task="sync rooms"} 1`) || !strings.Contains(api.Log(), "sync rooms") {
		t.Error("the failure is not in both the metrics and the log")
	}

	t.Log("it is forgotten when it heals")
	sql(`alter table mislaid rename to rooms`)
	testenv.Eventually(t, "the task is gone", func() bool { return !trouble("sync rooms").Exists() })

	t.Log("an unlisted proxy is named with its setting")
	const proxy = "tell shoppers apart behind a proxy"
	api.Get("/api/v1/groups", "", "X-Forwarded-For", "203.0.113.1")
	if got := api.Get("/api/v1/groups", "", "X-Forwarded-For", "203.0.113.2"); got.Status != http.StatusTooManyRequests {
		t.Errorf("the second shopper got %d", got.Status)
	}
	testenv.Eventually(t, "the proxy is shown", func() bool { return strings.Contains(trouble(proxy).Get("error").Str, "SHELFRANK_TRUSTED_PROXIES") })
	if !strings.Contains(api.Metrics(), `shelfrank_ratelimit_proxy_refusals_total{network="private"} 1`) {
		t.Error("the refusal was not counted")
	}

	t.Log("a process that stops takes its troubles along")
	api.Terminate()
	if got := trouble(proxy); got.Exists() {
		t.Errorf("after SIGTERM: %s", got.Raw)
	}

	t.Log("those of a process that was killed expire")
	sql(`alter table upkeep_cursors rename to mislaid`)
	consumer := d.Start("consumer")
	testenv.Eventually(t, "the consumer's task is shown", func() bool { return trouble("ledger upkeep").Get("role").Str == "consumer" })
	consumer.Kill()
	sql(`update troubles set renewed_at = renewed_at - interval '15 seconds'`)
	testenv.Eventually(t, "the task is gone", func() bool { return !trouble("ledger upkeep").Exists() })
}
