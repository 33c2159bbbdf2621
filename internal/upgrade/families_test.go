package upgrade_test

import (
	"path/filepath"
	"testing"

	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// This release counted the order of 2024-11-10, which has two sizes of the tee, as two orders.
func TestTheWorkerCountsReleasedOrdersOnceForAFamily(t *testing.T) {
	s, running := loadShop(t, filepath.Join("testdata", "914ce3b"))
	s.Run("migrate")
	expect := func(when, want string) {
		t.Helper()
		got := s.rows(`
			select order_count, units, (select score from mv_product_rank_monthly where year_month = '2024-11' and product_id = 'tee')
			from parent_metrics_daily where metric_date = '2024-11-10' and product_id = 'tee'`)
		for _, fault := range compareJSON(want, got, sameValues) {
			t.Errorf("%s: %s", when, fault)
		}
	}
	expect("as released", `[{"order_count":2,"units":3,"score":1.6367}]`)

	// The worker makes its own schedule again. The test only spares itself the wait for the first slot.
	schedule := s.temporal.ScheduleClient().GetHandle(t.Context(), s.Namespace+"-refresh-rankings")
	s.must(schedule.Delete(t.Context()))
	s.Start("worker")
	for _, run := range running {
		s.await(run)
	}
	testenv.Eventually(t, "the worker has made the schedule", func() bool {
		return schedule.Trigger(t.Context(), client.ScheduleTriggerOptions{}) == nil
	})
	var started []client.ScheduleActionResult
	testenv.Eventually(t, "the schedule has started a refresh", func() bool {
		described, err := schedule.Describe(t.Context())
		s.must(err)
		started = described.Info.RecentActions
		return len(started) > 0
	})
	s.await(s.temporal.GetWorkflow(t.Context(), started[0].StartWorkflowResult.WorkflowID, ""))
	expect("after the first refresh", `[{"order_count":1,"units":3,"score":0.8223}]`)
	s.Run("verify")
}
