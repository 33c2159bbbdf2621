package workflows

import (
	"cmp"
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Due is the result of PlanRefresh: the boards to build, newest first, in shares of one activity each.
type Due struct {
	Outcome
	Shares []Share `json:"shares"`
}

// Share is the input of RefreshBoards.
type Share struct {
	Boards   string            `json:"boards"` // in words
	Editions []ranking.Edition `json:"editions"`
	// Version is when the boards were found due. One that has been built from newer data is left alone.
	Version int64 `json:"ledgerVersion"`
}

// sharesAtOnce lets several workers share a long backfill, and leaves them room for the nightly builds.
const sharesAtOnce = 4

// shareRetries give up after about five minutes of failures. No other refresh starts
// while this one runs, and the next one finds the same boards due.
var shareRetries = retries{within: time.Hour, attempts: 30}

// RefreshRankings first counts again the orders whose rate or parents have changed. It then rebuilds each published board whose data or
// weights changed, and builds each missing one that has data and whose nightly time has passed. If a step fails, the others go on and the run fails.
func RefreshRankings(ctx workflow.Context) (Outcome, error) {
	return recorded(ctx, func() (Outcome, error) {
		var unrecounted error
		if hasChange(ctx, recountsOrders) {
			unrecounted = shareRetries.step(ctx, "Count again the orders whose rate or parents changed", recountOrders, struct{}{}).Get(ctx, nil)
		}
		outcome, err := refreshDue(ctx)
		return outcome, cmp.Or(err, unrecounted)
	})
}

func refreshDue(ctx workflow.Context) (Outcome, error) {
	var due Due
	if err := step(ctx, "Find the stale and missing boards", planRefresh, struct{}{}).Get(ctx, &due); err != nil || len(due.Shares) == 0 {
		return due.Outcome, err
	}
	workflow.SetCurrentDetails(ctx, due.Summary)

	var (
		builds []workflow.Future
		boards int
	)
	for i, share := range due.Shares {
		if i >= sharesAtOnce {
			if err := builds[i-sharesAtOnce].Get(ctx, nil); err != nil && (ctx.Err() != nil || !hasChange(ctx, outlastsFailedShare)) {
				return Outcome{}, err
			}
		}
		builds, boards = append(builds, shareRetries.step(ctx, "Build "+share.Boards, refreshBoards, share)), boards+len(share.Editions)
	}
	return Outcome{fmt.Sprintf("Boards brought up to date: %d", boards)}, waitAll(ctx, builds)
}
