package audit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/publish"
	"github.com/shelfrank/shelfrank/internal/runs"
)

// Rebuild mends the counts and the catalog where they differ, and then makes every board again at the given
// depth. It returns the differences that it found on the way. Each board is swapped in whole, and read
// from the ledger until then. If it is interrupted, call it again.
func (a Auditor) Rebuild(ctx context.Context, depth int) (found Report, err error) {
	records, run := runs.Store{Pool: a.Ledger.Pool()}, runs.Run{ID: rand.Text(), WorkflowID: "rebuild", Workflow: "rebuild", Subject: "every projection"}
	if err := records.Start(ctx, run); err != nil {
		return found, err
	}
	defer func() {
		status, cause := runs.Done, ""
		if err != nil {
			status, cause = runs.Failed, err.Error()
		}
		recording, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		err = errors.Join(err, records.Finish(recording, run.ID, status, cause))
	}()

	if found, err = a.inspect(ctx, true); err != nil {
		return found, err
	}
	if _, err := a.Ledger.Recount(ctx); err != nil {
		return found, err
	}
	if err := a.Ledger.InvalidateAll(ctx); err != nil {
		return found, err
	}
	ledgerMirror := mirror.New(a.Ledger, mirror.Overall)
	state, err := ledgerMirror.Sync(ctx)
	if err != nil {
		return found, err
	}
	builder := publish.Builder{Ledger: a.Ledger, State: state, Depth: depth}
	due, err := builder.Due(ctx)
	for i := 0; err == nil && i < len(due); i++ {
		_, _, err = builder.Publish(ctx, run.ID, due[i])
	}
	if err != nil {
		return found, err
	}
	return found, a.refillLiveBoards(ctx, ledgerMirror)
}

// refillLiveBoards drops the live boards and writes them again.
func (a Auditor) refillLiveBoards(ctx context.Context, ledgerMirror *mirror.Mirror) error {
	for _, board := range live.Recent(a.Ledger.Calendar, a.Ledger.Now()) {
		if err := a.Live.Drop(ctx, board); err != nil {
			return fmt.Errorf("drop live board: %w", err)
		}
	}
	// A board that is busy is being filled by a consumer. It gets a few seconds to finish, and is then left to that consumer.
	for range 20 {
		err := live.Projector{Mirror: ledgerMirror, Store: a.Live}.ProjectRecent(ctx, a.Ledger.Now())
		if !errors.Is(err, live.ErrBusy) {
			return err
		}
		if err := ops.Sleep(ctx, 250*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}
