// Package worker runs the workflows and their activities, and keeps the schedules in place.
package worker

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	sdkworker "go.temporal.io/sdk/worker"

	"github.com/shelfrank/shelfrank/activities"
	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/schedules"
	"github.com/shelfrank/shelfrank/workflows"
)

// Worker is the worker role. Any number may run.
type Worker struct {
	Temporal   client.Client
	Namespace  workflows.Namespace
	Activities *activities.Activities

	polling, schedulesAwaited atomic.Bool
}

// RegisterWorkflows registers every workflow, with a worker or a replayer.
func RegisterWorkflows(registry interface{ RegisterWorkflow(any) }) {
	for _, w := range []any{
		workflows.WeeklyRanking, workflows.MonthlyRanking, workflows.PublishRanking,
		workflows.CarryOver, workflows.RefreshRankings, workflows.FoldLists, workflows.Retention, workflows.SyncFeed,
	} {
		registry.RegisterWorkflow(w)
	}
}

// Run works until ctx ends, and then lets the steps under way finish. It outlasts any outage.
func (w *Worker) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	tasks.Go(func() { w.Activities.Ledger.RunUpkeep(ctx) })
	tasks.Go(func() { w.followLedger(ctx) })
	tasks.Go(func() { w.keepSchedules(ctx) })
	tasks.Go(func() { ops.Repeat(ctx, "close ended runs", closeRunsPause, w.closeRuns) })
	trouble := ops.Trouble{Task: pollTask}
	for ctx.Err() == nil {
		trouble.Note(ctx, w.poll(ctx))
	}
}

// followLedger keeps the catalog in memory, which spares each build from reading it first.
func (w *Worker) followLedger(ctx context.Context) {
	var day ranking.Day
	ops.Repeat(ctx, "follow ledger", 2*time.Second, func(ctx context.Context) error {
		state, err := w.Activities.Mirror.Sync(ctx)
		if l := w.Activities.Ledger; err == nil && l.Calendar.Day(l.Now()) != day {
			// Feeds read only today's lists, so the sums of earlier days would just fill the cache.
			state.DropSums()
			day = l.Calendar.Day(l.Now())
		}
		return err
	})
}

// scheduleTimeout is how long readiness waits for the schedules. A Temporal that has just restarted
// can take a minute to answer for them, while it already hands out work.
const scheduleTimeout = 10 * time.Second

func (w *Worker) keepSchedules(ctx context.Context) {
	defer time.AfterFunc(scheduleTimeout, func() { w.schedulesAwaited.Store(true) }).Stop()
	keeper := schedules.Keeper{Temporal: w.Temporal, Namespace: w.Namespace, Calendar: w.Activities.Ledger.Calendar}
	ensure := func(ctx context.Context) error {
		all, unread := feeds.Store{Pool: w.Activities.Ledger.Pool()}.List(ctx)
		ofFeeds := make([]schedules.Schedule, len(all))
		for i, f := range all {
			ofFeeds[i] = schedules.OfFeed(f.Name, f.Every())
		}
		return errors.Join(unread, keeper.Ensure(ctx, ofFeeds...))
	}
	for ops.Retry(ctx, "keep schedules", ensure) == nil {
		w.schedulesAwaited.Store(true)
		if ops.Sleep(ctx, time.Minute) != nil {
			return
		}
	}
}

const pollTask = "poll Temporal"

// poll returns the cause when ctx ends, or when the SDK gives up on the server.
func (w *Worker) poll(ctx context.Context) error {
	session, end := context.WithCancelCause(ctx)
	defer end(nil)
	var pollers sync.WaitGroup
	defer pollers.Wait()
	for _, queue := range []struct {
		name    string
		options sdkworker.Options
	}{
		// Steps are bound by CPU, and a worker that takes few leaves the rest to other workers.
		{w.Namespace.TaskQueue(), sdkworker.Options{MaxConcurrentActivityExecutionSize: 4, MaxConcurrentActivityTaskPollers: 4}},
		// Every feed has room for its scheduled run and one more, however long the others wait for their destinations.
		{workflows.FeedQueue(w.Namespace.TaskQueue()), sdkworker.Options{MaxConcurrentActivityExecutionSize: 2 * feeds.MaxFeeds, DisableWorkflowWorker: true}},
	} {
		options := queue.options
		options.StickyScheduleToStartTimeout, options.WorkerStopTimeout, options.OnFatalError = 2*time.Second, 15*time.Second, end
		var poller sdkworker.Worker
		err := ops.Retry(session, pollTask, func(context.Context) error {
			if poller = sdkworker.New(w.Temporal, queue.name, options); !options.DisableWorkflowWorker {
				RegisterWorkflows(poller)
			}
			poller.RegisterActivity(w.Activities)
			return poller.Start()
		})
		if err != nil {
			return context.Cause(session)
		}
		pollers.Go(func() {
			<-session.Done()
			poller.Stop()
		})
	}
	w.polling.Store(true)
	<-session.Done()
	w.polling.Store(false)
	return context.Cause(session)
}

// Ready returns nil while the worker can work.
func (w *Worker) Ready(ctx context.Context) error {
	if !w.polling.Load() || !w.schedulesAwaited.Load() {
		return errors.New("not yet connected to PostgreSQL and Temporal")
	}
	// An API key may be denied CheckHealth. No client can connect without this call.
	if _, err := w.Temporal.WorkflowService().GetSystemInfo(ctx, &workflowservice.GetSystemInfoRequest{}); err != nil {
		return errors.New("cannot reach Temporal")
	}
	return w.Activities.Ledger.Ready(ctx)
}
