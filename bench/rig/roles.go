package rig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/internal/devstack"
	"github.com/shelfrank/shelfrank/schedules"
	"github.com/shelfrank/shelfrank/workflows"
)

// The roles.
const (
	API      = "api"
	Consumer = "consumer"
	Worker   = "worker"
)

// Role is a running process of the binary.
type Role struct{ *devstack.Process }

// Start starts roles with their default settings, and waits until they are ready.
func (s *Shop) Start(ctx context.Context, names ...string) error {
	for _, name := range names {
		if _, err := s.StartRole(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// StartRole starts one more role with some NAME=value settings, and waits until it is ready.
// A worker's schedules are paused, so that nothing runs beside what is measured.
func (s *Shop) StartRole(ctx context.Context, name string, settings ...string) (*Role, error) {
	addr, err := devstack.FreeAddr(ctx)
	if err != nil {
		return nil, err
	}
	process, err := s.rig.Stack.StartRole(ctx, name, slices.Concat(s.Env(), settings, []string{"SHELFRANK_HTTP_ADDR=" + addr})...)
	if err != nil {
		return nil, err
	}
	role := &Role{process}
	s.roles = append(s.roles, role)
	switch name {
	case API:
		s.URL = "http://" + addr + "/api/v1"
	case Worker:
		for _, schedule := range schedules.All {
			handle := s.rig.Temporal.ScheduleClient().GetHandle(ctx, s.namespace().Name(schedule.ID))
			err = errors.Join(err, handle.Pause(ctx, client.SchedulePauseOptions{}))
		}
	}
	return role, err
}

// Roles returns the roles that run.
func (s *Shop) Roles() []*Role {
	return slices.DeleteFunc(slices.Clone(s.roles), func(r *Role) bool {
		select {
		case <-r.Done():
			return true
		default:
			return false
		}
	})
}

// Stop stops every role.
func (s *Shop) Stop() {
	var stopping sync.WaitGroup
	for _, role := range s.roles {
		stopping.Go(role.Stop)
	}
	stopping.Wait()
}

// Workflow starts a workflow, as `temporal workflow execute` does, and waits for its end.
func (s *Shop) Workflow(ctx context.Context, workflowType string, input ...any) (client.WorkflowRun, error) {
	run, err := s.rig.Temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: s.namespace().TaskQueue()}, workflowType, input...)
	if err != nil {
		return nil, err
	}
	return run, run.Get(ctx, nil)
}

// Refresh has a worker build every board that is stale or missing.
func (s *Shop) Refresh(ctx context.Context) error {
	_, err := s.Workflow(ctx, workflows.RefreshRankingsType)
	return err
}

// Run runs a command of the binary, and returns the most bytes that it had resident.
// Rejected rows are no failure: checking the board tells whether the right ones were.
func (s *Shop) Run(ctx context.Context, args ...string) (peak int64, err error) {
	const rejectedRows = 3
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, s.rig.Stack.Binary, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), s.Env()...), &output, &output
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	// The peak that the kernel reports at exit would include this process's own, from before the exec.
	for samples := time.Tick(10 * time.Millisecond); ; {
		select {
		case <-samples:
			peak = max(peak, PeakMemory(cmd.Process.Pid))
		case err := <-ended:
			if err != nil && cmd.ProcessState.ExitCode() != rejectedRows {
				return peak, fmt.Errorf("shelfrank %s: %w\n%.2000s", args[0], err, &output)
			}
			return peak, nil
		}
	}
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// PeakMemory returns the most bytes that a running process has had resident, or 0 where there is no /proc.
func PeakMemory(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := peakLine.FindSubmatch(status)
	if match == nil {
		return 0
	}
	kilobytes, _ := strconv.ParseInt(string(match[1]), 10, 64) // it is all digits
	return kilobytes << 10
}

// Metric returns one series of the role's metrics, spelled as /metrics does.
func (r *Role) Metric(ctx context.Context, series string) (float64, error) {
	text, err := Get(ctx, "http://"+r.Addr+"/metrics")
	if err != nil {
		return 0, err
	}
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(series) + ` (.+)$`).FindSubmatch(text)
	if match == nil {
		return 0, fmt.Errorf("the %s has no metric %s", r.Name, series)
	}
	return strconv.ParseFloat(string(match[1]), 64)
}

// CPU returns the processor time that the role has used so far.
func (r *Role) CPU(ctx context.Context) (time.Duration, error) {
	seconds, err := r.Metric(ctx, "process_cpu_seconds_total")
	return time.Duration(seconds * float64(time.Second)), err
}
