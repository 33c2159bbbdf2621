package schedules

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/workflows"
)

// ErrNoWorker means that a run is queued, and runs once a worker does.
var ErrNoWorker = errors.New("no worker is running; start one with shelfrank worker, and it does the work that waits")

// workerTimeout lets a worker that is just starting show up.
const workerTimeout = 10 * time.Second

// RefreshNow runs RefreshRankings ahead of its schedule and waits for it. It starts a run of its own,
// because one that is under way may have planned before the caller's changes.
func RefreshNow(ctx context.Context, temporal client.Client, namespace workflows.Namespace, reason string) (workflows.Outcome, error) {
	return runNow(ctx, temporal, namespace, Schedule{
		ID: "refresh-rankings", Workflow: workflows.RefreshRankingsType, Summary: "Build the stale and missing boards after " + reason,
	})
}

// runNow starts a schedule's workflow and waits for it, for as long as there is a worker.
func runNow(ctx context.Context, temporal client.Client, namespace workflows.Namespace, s Schedule) (outcome workflows.Outcome, err error) {
	starting, cancel := context.WithTimeout(ctx, workerTimeout)
	defer cancel()
	run, err := temporal.ExecuteWorkflow(starting, client.StartWorkflowOptions{
		ID:            namespace.Name(s.ID + "-" + strings.ToLower(rand.Text()[:10])),
		TaskQueue:     namespace.TaskQueue(),
		StaticSummary: s.Summary,
	}, s.Workflow, s.Input...)
	if err != nil {
		return outcome, fmt.Errorf("start %s: %w", s.Workflow, err)
	}
	for {
		waiting, cancel := context.WithTimeout(ctx, workerTimeout)
		err := run.Get(waiting, &outcome)
		deadline, _ := waiting.Deadline()
		cancel()
		// The server gives up a moment before the deadline does.
		if err == nil || ctx.Err() != nil || time.Until(deadline) > workerTimeout/4 {
			return outcome, err
		}
		working, err := HasWorker(ctx, temporal, namespace)
		if err != nil {
			return outcome, err
		}
		if !working {
			return outcome, ErrNoWorker
		}
	}
}

// HasWorker reports whether a worker has asked for the shop's tasks lately. An idle one asks once a minute.
func HasWorker(ctx context.Context, temporal client.Client, namespace workflows.Namespace) (bool, error) {
	queue, err := temporal.DescribeTaskQueue(ctx, namespace.TaskQueue(), enums.TASK_QUEUE_TYPE_ACTIVITY)
	if err != nil {
		return false, fmt.Errorf("look for a worker: %w", err)
	}
	for _, poller := range queue.GetPollers() {
		if time.Since(poller.GetLastAccessTime().AsTime()) < 75*time.Second {
			return true, nil
		}
	}
	return false, nil
}

// SyncFeedNow runs SyncFeed ahead of its schedule and waits for it. It gives up within seconds on a destination that is down.
func SyncFeedNow(ctx context.Context, temporal client.Client, namespace workflows.Namespace, name string, full bool) (workflows.Outcome, error) {
	return runNow(ctx, temporal, namespace, Schedule{
		ID: workflows.FeedSchedule(name), Workflow: workflows.SyncFeedType, Summary: "Sync the feed " + name + " on request",
		Input: []any{workflows.FeedInput{Feed: name, Full: full, Attempts: 5}},
	})
}
