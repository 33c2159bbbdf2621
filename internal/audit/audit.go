// Package audit computes every projection again from the ledger, to name what differs or to mend it.
// It works on one snapshot, so traffic can go on meanwhile.
package audit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/shelfrank/shelfrank/internal/builds"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
)

// Finding names one difference, or one board that waits to follow the ledger.
type Finding struct {
	Place     string `json:"place"`   // the table, the view, or redis
	Subject   string `json:"subject"` // the day, the hour or the board
	ProductID string `json:"productId,omitempty"`
	Detail    string `json:"detail"`
}

// Report is the outcome of an audit.
type Report struct {
	Version ledger.Version `json:"version"`
	// How much was checked.
	Products        int `json:"products"`
	Buckets         int `json:"buckets"`
	LiveBoards      int `json:"liveBoards"`
	PublishedBoards int `json:"publishedBoards"`

	DifferenceCount int       `json:"differenceCount"`
	Differences     []Finding `json:"differences"` // the first of them, up to the limit
	Waiting         []Finding `json:"waiting"`     // these are no differences
	Unchecked       []Finding `json:"unchecked"`   // Redis did not answer
}

// Passed reports whether everything was checked and nothing differs.
func (r Report) Passed() bool { return r.DifferenceCount+len(r.Unchecked) == 0 }

// Auditor audits one shop.
type Auditor struct {
	Ledger *ledger.Ledger
	Live   *live.Store
	Limit  int // how many differences to name; 0 for all
}

// inspection is one audit under way.
type inspection struct {
	Auditor
	snapshot *ledger.Snapshot
	state    *mirror.State
	report   *Report
}

// Verify compares every projection with the ledger, and changes nothing.
func (a Auditor) Verify(ctx context.Context) (Report, error) { return a.inspect(ctx, false) }

func (a Auditor) inspect(ctx context.Context, mend bool) (Report, error) {
	report := Report{Differences: []Finding{}, Waiting: []Finding{}, Unchecked: []Finding{}}
	err := a.Ledger.Inspect(ctx, func(snapshot *ledger.Snapshot) error {
		state, err := mirror.Frozen(ctx, snapshot)
		if err != nil {
			return err
		}
		report.Version, report.Buckets = state.Version, len(snapshot.Buckets)
		state.Catalog(func(c *mirror.Catalog) { report.Products = c.Size() })
		in := inspection{a, snapshot, state, &report}
		stored := ledger.Audit{Snapshot: snapshot, Report: in.differs, Mend: mend}
		// Redis goes first: the sooner after the snapshot, the fewer products have changed since.
		steps := []func(context.Context) error{in.liveBoards, stored.Counts, stored.Catalog, in.publishedBoards}
		if mend {
			steps = steps[1:3]
		}
		for _, step := range steps {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	return report, err
}

func (in inspection) differs(d ledger.Difference) {
	if in.report.DifferenceCount++; in.Limit > 0 && in.report.DifferenceCount > in.Limit {
		return
	}
	finding := Finding{Place: d.Place, Subject: d.Subject, Detail: d.Detail}
	if d.Product > 0 {
		in.state.Catalog(func(c *mirror.Catalog) { finding.ProductID, _ = c.Listing(d.Product) })
		if finding.ProductID == "" {
			finding.Detail = fmt.Sprintf("the unknown product number %d: %s", d.Product, d.Detail)
		}
	}
	in.report.Differences = append(in.report.Differences, finding)
}

func (in inspection) waits(place, subject, why string) {
	in.report.Waiting = append(in.report.Waiting, Finding{Place: place, Subject: subject, Detail: why})
}

// Rebuild mends the counts and the catalog where they differ, and then makes every board again at the given
// depth. It returns the differences that it found on the way. Each board is swapped in whole, and read
// from the ledger until then. If it is interrupted, call it again.
func (a Auditor) Rebuild(ctx context.Context, depth int) (found Report, err error) {
	run := ledger.Run{ID: rand.Text(), WorkflowID: "rebuild", Workflow: "rebuild", Subject: "every projection"}
	if err := a.Ledger.StartRun(ctx, run); err != nil {
		return found, err
	}
	defer func() {
		status, cause := ledger.Done, ""
		if err != nil {
			status, cause = ledger.Failed, err.Error()
		}
		recording, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		err = errors.Join(err, a.Ledger.FinishRun(recording, run.ID, status, cause))
	}()

	if found, err = a.inspect(ctx, true); err != nil {
		return found, err
	}
	if err := a.Ledger.Renew(ctx); err != nil {
		return found, err
	}
	if err := a.Ledger.Pack(ctx, ledger.Days.All()); err != nil {
		return found, err
	}
	copied := mirror.New(a.Ledger, mirror.Overall)
	state, err := copied.Sync(ctx)
	if err != nil {
		return found, err
	}
	builder := builds.Builder{Ledger: a.Ledger, State: state, Depth: depth}
	for _, edition := range builder.Due(time.Now()) {
		board, _, err := builder.Whole(ctx, edition)
		if err == nil {
			_, err = a.Ledger.Publish(ctx, run.ID, board)
		}
		if err != nil {
			return found, fmt.Errorf("build %s: %w", edition, err)
		}
	}
	return found, a.project(ctx, copied)
}

func (a Auditor) project(ctx context.Context, copied *mirror.Mirror) error {
	for _, board := range live.Recent(a.Ledger.Calendar, time.Now()) {
		if err := a.Live.Drop(ctx, board); err != nil {
			return fmt.Errorf("drop live board: %w", err)
		}
	}
	// A board that is busy is being filled by a consumer. It gets a few seconds before it is left to that.
	for range 20 {
		err := live.Projector{Mirror: copied, Store: a.Live}.ProjectRecent(ctx, time.Now())
		if !errors.Is(err, live.ErrBusy) {
			return err
		}
		if err := ops.Sleep(ctx, 250*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}
