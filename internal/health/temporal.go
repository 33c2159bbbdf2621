package health

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/serviceerror"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/schedules"
)

// Temporal describes the scheduled work.
type Temporal struct {
	Server
	HasWorker bool       `json:"hasWorker"` // one has asked for work in the last 75 seconds
	Schedules []Schedule `json:"schedules,omitempty"`
	// FailingRuns have a step that keeps failing, or are the last of their workflow and failed.
	FailingRuns []runs.Run `json:"failingRuns,omitempty"`
	// RunsError is why those are unknown. They are read from PostgreSQL, so it does not mean that Temporal is down.
	RunsError string `json:"runsError,omitempty"`
}

// ScheduleState says whether a schedule starts its workflow.
type ScheduleState string

// The states of a schedule.
const (
	Active  ScheduleState = "active"
	Paused  ScheduleState = "paused"
	Missing ScheduleState = "missing"
)

// Schedule is one recurring workflow.
type Schedule struct {
	ID      string        `json:"id"`
	State   ScheduleState `json:"state"`
	LastRun time.Time     `json:"lastRunAt,omitzero"`
	NextRun time.Time     `json:"nextRunAt,omitzero"`
}

func (c Checker) temporal(ctx context.Context) *Temporal {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	part := Temporal{Schedules: make([]Schedule, len(schedules.All))}
	var calls errgroup.Group
	calls.Go(func() (err error) {
		part.HasWorker, err = schedules.HasWorker(ctx, c.Temporal, c.Namespace)
		return err
	})
	calls.Go(func() error { part.FailingRuns, part.RunsError = c.failingRuns(ctx); return nil })
	for i, s := range schedules.All {
		calls.Go(func() (err error) {
			part.Schedules[i], err = c.schedule(ctx, c.Namespace.Name(s.ID))
			return err
		})
	}
	var ofFeeds []Schedule
	calls.Go(func() (err error) { ofFeeds, err = c.feedSchedules(ctx); return err })
	if err := calls.Wait(); err != nil {
		return &Temporal{Server: Down(err)}
	}
	part.Schedules = append(part.Schedules, ofFeeds...)
	return &part
}

func (c Checker) schedule(ctx context.Context, id string) (Schedule, error) {
	described, err := c.Temporal.ScheduleClient().GetHandle(ctx, id).Describe(ctx)
	if _, missing := errors.AsType[*serviceerror.NotFound](err); missing {
		return Schedule{ID: id, State: Missing}, nil
	} else if err != nil {
		return Schedule{}, err
	}
	s := Schedule{ID: id, State: Active}
	if recent := described.Info.RecentActions; len(recent) > 0 {
		s.LastRun = recent[len(recent)-1].ActualTime
	}
	if described.Schedule.State.Paused {
		s.State = Paused
	} else if next := described.Info.NextActionTimes; len(next) > 0 {
		s.NextRun = next[0]
	}
	return s, nil
}

func (t Temporal) addProblems(p *problems) {
	p.addIf(!t.Up(), "Temporal: %s", t.Error)
	p.addIf(t.Up() && !t.HasWorker, "no worker is running")
	for _, s := range t.Schedules {
		p.addIf(s.State != Active, "the schedule %s is %s", s.ID, s.State)
	}
	addRunProblems(p, t.FailingRuns)
}
