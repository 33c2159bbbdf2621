package schedules

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	common "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"

	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/workflows"
)

// fingerprintMemo names the memo that holds the fingerprint of a schedule as a worker wrote it. A schedule
// that no longer matches it was edited. It is on the action, because an update cannot change a schedule's own memo.
const fingerprintMemo = "shelfrankSchedule"

// Keeper keeps one shop's schedules in place.
type Keeper struct {
	Temporal  client.Client
	Namespace workflows.Namespace
	Calendar  ranking.Calendar

	// checked holds, by id, the fingerprint of the definition with which each schedule was last compared.
	checked map[string]string
}

// Ensure creates those of All and of the feeds that are missing. The first time that it is given a definition, it also
// brings that schedule up to date, unless somebody has edited it. A paused schedule stays paused.
func (k *Keeper) Ensure(ctx context.Context, ofFeeds ...Schedule) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var failures []error
	for _, s := range slices.Concat(All, ofFeeds) {
		if err := k.ensure(ctx, s); err != nil {
			failures = append(failures, fmt.Errorf("schedule %s: %w", k.Namespace.Name(s.ID), err))
		}
	}
	return errors.Join(failures...)
}

func (k *Keeper) ensure(ctx context.Context, s Schedule) error {
	id, want := k.Namespace.Name(s.ID), s.definition(k.Namespace, k.Calendar)
	err := k.create(ctx, id, want)
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		if k.checked[id] == want.fingerprint() {
			return nil
		}
		err = k.update(ctx, id, want)
	}
	if err == nil {
		if k.checked == nil {
			k.checked = map[string]string{}
		}
		k.checked[id] = want.fingerprint()
	}
	return err
}

func (k *Keeper) create(ctx context.Context, id string, want definition) error {
	want.action.Memo = map[string]any{fingerprintMemo: want.fingerprint()}
	_, err := k.Temporal.ScheduleClient().Create(ctx, client.ScheduleOptions{
		ID: id, Action: want.action, Spec: *want.spec, Overlap: want.policy.Overlap, CatchupWindow: want.policy.CatchupWindow,
	})
	return err
}

func (k *Keeper) update(ctx context.Context, id string, want definition) error {
	return k.Temporal.ScheduleClient().GetHandle(ctx, id).Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			schedule := in.Description.Schedule
			action, startsWorkflow := schedule.Action.(*client.ScheduleWorkflowAction)
			if !startsWorkflow {
				return nil, temporal.ErrSkipScheduleUpdate
			}
			found, written, wanted := definition{schedule.Spec, schedule.Policy, action}.fingerprint(), writtenFingerprint(action), want.fingerprint()
			switch {
			case found == wanted && written == wanted:
				return nil, temporal.ErrSkipScheduleUpdate
			case found != wanted && found != written:
				slog.InfoContext(ctx, "keeping an edited schedule; delete it to get the default back", "schedule", id)
				return nil, temporal.ErrSkipScheduleUpdate
			}
			// What the fingerprint leaves out, such as the paused flag or a timeout, is the operator's and stays.
			schedule.Spec, schedule.Policy.Overlap, schedule.Policy.CatchupWindow = want.spec, want.policy.Overlap, want.policy.CatchupWindow
			action.ID, action.Workflow, action.TaskQueue, action.StaticSummary = want.action.ID, want.action.Workflow, want.action.TaskQueue, want.action.StaticSummary
			action.Memo[fingerprintMemo] = wanted
			return &client.ScheduleUpdate{Schedule: &schedule}, nil
		},
	})
}

// fingerprint is stored in Temporal, so it must stay the same from version to version.
func (d definition) fingerprint() string {
	calendars := func(specs []client.ScheduleCalendarSpec) (fields []any) {
		for _, c := range specs {
			fields = append(fields, c.Second, c.Minute, c.Hour, c.DayOfMonth, c.Month, c.Year, c.DayOfWeek)
		}
		return fields
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil,
		calendars(d.spec.Calendars), calendars(d.spec.Skip), d.spec.Intervals, d.spec.StartAt.Unix(), d.spec.EndAt.Unix(), d.spec.Jitter, d.spec.TimeZoneName,
		int32(d.policy.Overlap), d.policy.CatchupWindow, d.action.ID, d.action.Workflow, d.action.TaskQueue, d.action.StaticSummary)))
}

// writtenFingerprint is empty if the memo is gone, as after `temporal schedule update`, or cannot be read.
func writtenFingerprint(action *client.ScheduleWorkflowAction) (fingerprint string) {
	payload, found := action.Memo[fingerprintMemo].(*common.Payload)
	if !found || converter.GetDefaultDataConverter().FromPayload(payload, &fingerprint) != nil {
		return ""
	}
	return fingerprint
}
