package testenv

import (
	"testing"

	"github.com/prometheus/client_golang/prometheus"
)

// TaskFailures returns shelfrank_task_failures_total for a task. All tests of a package share the count.
func TaskFailures(t testing.TB, task string) float64 {
	t.Helper()
	families, err := prometheus.DefaultGatherer.Gather()
	if err != nil {
		t.Fatal(err)
	}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if family.GetName() == "shelfrank_task_failures_total" && metric.GetLabel()[0].GetValue() == task {
				return metric.GetCounter().GetValue()
			}
		}
	}
	return 0
}
