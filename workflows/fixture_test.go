package workflows_test

import (
	"context"
	"crypto/rand"
	"strconv"
	"sync"
	"testing"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/interceptor"
	sdkworker "go.temporal.io/sdk/worker"

	"github.com/shelfrank/shelfrank/activities"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
	"github.com/shelfrank/shelfrank/worker"
	"github.com/shelfrank/shelfrank/workflows"
)

const april15 = ranking.Day(20558)

var week, month = ranking.Weekly.Edition(april15), ranking.Monthly.Edition(april15)

// shop has a worker without schedules, so that only what a test starts runs.
type shop struct {
	*ts.Shop
	t          *testing.T
	temporal   client.Client
	activities *activities.Activities
	holds      *holds
}

func newShop(t *testing.T) *shop {
	t.Parallel()
	s := &shop{Shop: ts.New(t, ts.Midday()), t: t, holds: new(holds)}
	s.temporal, s.activities = s.Temporal(), s.Activities()
	s.poll(s.Names().TaskQueue())
	return s
}

func (s *shop) poll(queue string) {
	poller := sdkworker.New(s.temporal, queue, sdkworker.Options{Interceptors: []interceptor.WorkerInterceptor{s.holds}})
	worker.RegisterWorkflows(poller)
	poller.RegisterActivity(s.activities)
	s.Must(poller.Start())
	s.t.Cleanup(poller.Stop)
}

func on(date ranking.Day) workflows.DateInput { return workflows.DateInput{Date: date} }

func (s *shop) start(workflow string, input ...any) client.WorkflowRun {
	s.t.Helper()
	run, err := s.temporal.ExecuteWorkflow(s.t.Context(), client.StartWorkflowOptions{ID: s.Names().Name(rand.Text()), TaskQueue: s.Names().TaskQueue()}, workflow, input...)
	s.Must(err)
	return run
}

// summary waits for a run that must succeed.
func (s *shop) summary(run client.WorkflowRun) string {
	s.t.Helper()
	var outcome workflows.Outcome
	s.Must(run.Get(s.t.Context(), &outcome))
	return outcome.Summary
}

func (s *shop) execute(workflow string, input ...any) (summary string) {
	s.t.Helper()
	return s.summary(s.start(workflow, input...))
}

func (s *shop) history(workflowID string) *history.History {
	s.t.Helper()
	var all history.History
	for events := s.temporal.GetWorkflowHistory(s.t.Context(), workflowID, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		s.Must(err)
		all.Events = append(all.Events, event)
	}
	return &all
}

func (s *shop) stagedRows() string {
	return s.SQL(`select (select count(*) from staged_shards) + (select count(*) from staged_boards)`)
}

// bookManyProducts books enough of them for a build in partitions.
func (s *shop) bookManyProducts() (events []oracle.Event) {
	for n := range 8500 {
		events = append(events, ts.View(strconv.Itoa(n), s.Noon(april15)))
		if n%100 == 0 {
			events = append(events, ts.Order(strconv.Itoa(n), strconv.Itoa(n), 1, strconv.Itoa(n), s.Noon(april15-1)))
		}
		if n%500 == 1 {
			events = append(events, ts.Update(strconv.Itoa(n), s.Now, ts.Fields{"parentId": "8499"}))
		}
	}
	s.Book(events...)
	return events
}

// holds keeps chosen activities waiting, so that a test can act between two steps.
type holds struct {
	interceptor.WorkerInterceptorBase
	byActivity sync.Map
}

type hold struct {
	reached, ended chan struct{}
	release        chan error // nil lets the activity run, and an error fails it
}

// hold stops the next activity of a type just before it runs.
func (s *shop) hold(activityType string) hold {
	h := hold{make(chan struct{}), make(chan struct{}), make(chan error, 1)}
	s.holds.byActivity.Store(activityType, h)
	s.t.Cleanup(func() { close(h.release) })
	return h
}

func (h *holds) InterceptActivity(_ context.Context, next interceptor.ActivityInboundInterceptor) interceptor.ActivityInboundInterceptor {
	return &heldActivity{interceptor.ActivityInboundInterceptorBase{Next: next}, h}
}

type heldActivity struct {
	interceptor.ActivityInboundInterceptorBase
	holds *holds
}

func (a *heldActivity) ExecuteActivity(ctx context.Context, in *interceptor.ExecuteActivityInput) (any, error) {
	if found, held := a.holds.byActivity.LoadAndDelete(activity.GetInfo(ctx).ActivityType.Name); held {
		h := found.(hold)
		defer close(h.ended)
		close(h.reached)
		if err := h.wait(ctx); err != nil {
			return nil, err
		}
	}
	return a.Next.ExecuteActivity(ctx, in)
}

func (h hold) wait(ctx context.Context) error {
	beats := time.NewTicker(time.Second)
	defer beats.Stop()
	for {
		select {
		case err := <-h.release:
			return err
		case <-beats.C:
			activity.RecordHeartbeat(ctx)
		}
	}
}
