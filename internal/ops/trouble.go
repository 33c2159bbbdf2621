package ops

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	// logInterval is the least time between two warnings about one task.
	logInterval = 30 * time.Second
	// unhealthyAfter keeps a hiccup from paging anyone.
	unhealthyAfter = 5 * time.Second
)

// Severity says when a failure makes the deployment unhealthy.
type Severity int

// The severities.
const (
	WhenLasting Severity = iota // once it has gone on for five seconds
	Immediate                   // for a wrong setting, which does not pass by itself
	Advice                      // never, since a stranger can cause it; the task metrics leave it out too
)

// Trouble is how a role reports failures that it outlasts. Each is counted, logged unless the task
// was in the last half minute, and listed by Failures until the task succeeds.
// It is safe for concurrent use, and all Troubles with the same Task share one state.
type Trouble struct {
	// Task says what is attempted, such as "book". It is a metric's label, so it must come from a small set.
	Task string
	// ForgetAfter, if set, also ends a failure that has not been repeated for that long.
	ForgetAfter time.Duration
	Severity    Severity
}

// RequestTrouble returns the Trouble of work that is done for many requests or rooms side by side. Note only
// its failures: the success of one says nothing of another, and there may be no next attempt.
func RequestTrouble(task string) Trouble { return Trouble{Task: task, ForgetAfter: 20 * time.Second} }

// Note records how an attempt went. An attempt whose ctx was canceled is ignored.
func (t Trouble) Note(ctx context.Context, err error) {
	if errors.Is(ctx.Err(), context.Canceled) {
		return
	}
	state := t.state()
	if err == nil {
		if state.end() {
			slog.InfoContext(ctx, "recovered", "task", t.Task)
		}
	} else if state.fail(t, err) {
		slog.WarnContext(ctx, "failing, and will keep trying", "task", t.Task, "error", err)
	}
}

// Forget ends the failure of a task that will not be attempted again.
func (t Trouble) Forget() { t.state().end() }

// tasks maps the name of every task that was attempted to its *taskState.
var tasks sync.Map

func (t Trouble) state() *taskState {
	state, found := tasks.Load(t.Task)
	if !found {
		state, _ = tasks.LoadOrStore(t.Task, new(taskState))
	}
	return state.(*taskState)
}

type taskState struct {
	mu          sync.Mutex
	err         error // nil after a success
	since, last time.Time
	trouble     Trouble // as last noted
	logged      time.Time
	failures    int64
}

// failing needs the lock.
func (s *taskState) failing() bool {
	return s.err != nil && (s.trouble.ForgetAfter == 0 || time.Since(s.last) < s.trouble.ForgetAfter)
}

// unhealthy needs the lock, and a task that is failing.
func (s *taskState) unhealthy() bool {
	lasted := time.Since(s.since)
	if s.trouble.ForgetAfter > 0 {
		lasted = s.last.Sub(s.since) // it may have healed right after that
	}
	return s.trouble.Severity == Immediate || s.trouble.Severity == WhenLasting && lasted >= unhealthyAfter
}

// fail records a failure, and reports whether it is time to log one.
func (s *taskState) fail(t Trouble, err error) (log bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if !s.failing() {
		s.since = now
	}
	s.err, s.last, s.trouble = err, now, t
	s.failures++
	if log = now.Sub(s.logged) >= logInterval; log {
		s.logged = now
	}
	return log
}

// end clears the failure, and reports whether there was one that had been logged.
func (s *taskState) end() (wasLogged bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wasLogged = s.err != nil && !s.logged.Before(s.since)
	s.err = nil
	return wasLogged
}

// Failure is a task that is failing.
type Failure struct {
	Task  string
	Error string // the latest
	Since time.Time
	// Unhealthy follows from the Severity.
	Unhealthy bool
}

// Failures returns the tasks of this process that are failing, by name.
func Failures() []Failure {
	var failures []Failure
	eachTask(func(task string, s *taskState) {
		if s.failing() {
			failures = append(failures, Failure{task, s.err.Error(), s.since, s.unhealthy()})
		}
	})
	slices.SortFunc(failures, func(a, b Failure) int { return strings.Compare(a.Task, b.Task) })
	return failures
}

// eachTask calls visit with each task's lock held.
func eachTask(visit func(task string, s *taskState)) {
	for task, state := range tasks.Range {
		s := state.(*taskState)
		s.mu.Lock()
		visit(task.(string), s)
		s.mu.Unlock()
	}
}

var (
	failingMetric  = prometheus.NewDesc("shelfrank_task_failing", "1 while a task is failing.", []string{"task"}, nil)
	failuresMetric = prometheus.NewDesc("shelfrank_task_failures_total", "Attempts of a task that failed.", []string{"task"}, nil)
)

type taskMetrics struct{}

func init() { prometheus.MustRegister(taskMetrics{}) }

func (taskMetrics) Describe(out chan<- *prometheus.Desc) {
	out <- failingMetric
	out <- failuresMetric
}

func (taskMetrics) Collect(out chan<- prometheus.Metric) {
	eachTask(func(task string, s *taskState) {
		if s.trouble.Severity == Advice {
			return
		}
		failing := 0.0
		if s.failing() {
			failing = 1
		}
		out <- prometheus.MustNewConstMetric(failingMetric, prometheus.GaugeValue, failing, task)
		out <- prometheus.MustNewConstMetric(failuresMetric, prometheus.CounterValue, float64(s.failures), task)
	})
}
