// Package audit computes every projection again from the ledger, to name what differs or to mend it.
// It works on one snapshot, so traffic can go on meanwhile.
package audit

import (
	"context"
	"fmt"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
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
	products *mirror.Catalog
	report   *Report
	mend     bool // it also writes what is right into the ledger
}

// Verify compares every projection with the ledger, and changes nothing.
func (a Auditor) Verify(ctx context.Context) (Report, error) { return a.inspect(ctx, false) }

func (a Auditor) inspect(ctx context.Context, mend bool) (Report, error) {
	report := Report{Differences: []Finding{}, Waiting: []Finding{}, Unchecked: []Finding{}}
	err := a.Ledger.Inspect(ctx, func(snapshot *ledger.Snapshot) error {
		state, err := mirror.Frozen(ctx, a.Ledger, snapshot)
		if err != nil {
			return err
		}
		in := inspection{Auditor: a, snapshot: snapshot, state: state, report: &report, mend: mend}
		state.Catalog(func(c *mirror.Catalog) { in.products = c }) // a frozen catalog needs no lock
		report.Version, report.Buckets, report.Products = state.Version, len(snapshot.Buckets), in.products.Size()
		// Redis goes first: the sooner after the snapshot, the fewer products have changed since.
		steps := []func(context.Context) error{in.checkLiveBoards, in.checkCounts, in.checkCatalog, in.checkOrders, in.checkPublishedBoards, in.checkFolds}
		if mend { // Rebuild makes the boards and the folds again anyway
			steps = []func(context.Context) error{in.checkCounts, in.checkCatalog, in.checkOrders}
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

// differs adds a difference to the report. p is 0 if it concerns no single product.
func (in inspection) differs(place, subject string, p cells.Product, format string, args ...any) {
	in.report.DifferenceCount++
	if in.Limit > 0 && in.report.DifferenceCount > in.Limit {
		return
	}
	finding := Finding{Place: place, Subject: subject, ProductID: in.products.ID(p), Detail: fmt.Sprintf(format, args...)}
	if p > 0 && finding.ProductID == "" {
		finding.Detail = fmt.Sprintf("the unknown product number %d: %s", p, finding.Detail)
	}
	in.report.Differences = append(in.report.Differences, finding)
}

// waits reports something that is behind the ledger, and will catch up by itself.
func (in inspection) waits(place, subject, why string) {
	in.report.Waiting = append(in.report.Waiting, Finding{Place: place, Subject: subject, Detail: why})
}
