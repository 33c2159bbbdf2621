package audit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

func (in inspection) checkLiveBoards(ctx context.Context) error {
	for _, board := range live.Recent(in.Ledger.Calendar, in.Ledger.Now()) {
		subject := "day " + board.Span.Last.String()
		if board.Hour != 0 {
			subject = "hour " + in.Ledger.Calendar.Start(board.Hour).Format(time.RFC3339)
		}
		switch err := in.checkLiveBoard(ctx, board, subject); {
		case err == nil:
			in.report.LiveBoards++
		case errors.Is(err, live.ErrNotReady), errors.Is(err, ledger.ErrUnknownVersion):
			in.waits("redis", subject, "missing, incomplete or outdated, so it is read from the ledger until a consumer has filled it")
		case ctx.Err() != nil:
			return err
		default:
			in.report.Unchecked = append(in.report.Unchecked, Finding{Place: "redis", Subject: subject, Detail: err.Error()})
		}
	}
	return nil
}

// checkLiveBoard compares a board that keeps moving with the snapshot, and so leaves out the products that changed
// between the earlier of the two and the end of the comparison.
func (in inspection) checkLiveBoard(ctx context.Context, board ranking.Timeframe, subject string) (err error) {
	formula := in.state.Formula(board, "").Weighted()
	tallies, err := in.state.SumTerms(ctx, formula, in.snapshot.Sum)
	if err != nil {
		return err
	}

	type suspect struct {
		product   cells.Product
		id        string
		got, want float64
	}
	var (
		suspects []suspect
		from     ledger.Version
	)
	r := in.state.Ranker(in.products, formula, tallies)
	seen := make([]bool, r.Last()+1)
	if from, err = in.Live.Scan(ctx, board, func(p cells.Product, id string, value float64) {
		var want mirror.Entry
		if p > 0 && int(p) < len(seen) {
			want = r.Entry(p)
			seen[p] = seen[p] || want.ID == id
		}
		// Redis holds floats, which are exact up to 2^53. Beyond that, a board is not served from it.
		if right := want.Value.Float(); want.ID != id {
			suspects = append(suspects, suspect{p, id, value, 0})
		} else if value != right && min(value, right) < 1<<53 || right == 0 {
			suspects = append(suspects, suspect{p, id, value, right})
		}
	}); err != nil {
		return err
	}
	for _, want := range r.Listed(mirror.Group{}) {
		if !seen[want.Product] {
			suspects = append(suspects, suspect{want.Product, want.ID, math.NaN(), want.Value.Float()})
		}
	}

	changed, err := in.changedAfter(ctx, formula, from)
	if err != nil {
		return err
	}
	if from < in.state.Stamp(formula) {
		in.waits("redis", subject, "it has yet to take in the latest changes; the other products were compared")
	}
	for _, s := range suspects {
		if changed[s.product] {
			continue
		}
		detail := fmt.Sprintf("score %.8f, should be %.8f", s.got/1e8, s.want/1e8)
		if math.IsNaN(s.got) {
			detail = fmt.Sprintf("not listed, should have the score %.8f", s.want/1e8)
		} else if s.want == 0 {
			detail = fmt.Sprintf("%q should not be listed", s.id)
		}
		in.differs("redis", subject, s.product, "%s", detail)
	}
	return nil
}

// changedAfter returns the products whose entry may have changed since a board's version or the snapshot's.
func (in inspection) changedAfter(ctx context.Context, f ranking.Formula, board ledger.Version) (map[cells.Product]bool, error) {
	if known, err := in.Ledger.Knows(ctx, board); err != nil || !known {
		return nil, errors.Join(err, live.ErrNotReady)
	}
	changed := map[cells.Product]bool{}
	from := ledger.Head{Version: min(board, in.state.Version), BoardsRevision: in.state.BoardsRevision}
	news, err := in.Ledger.Follow(ctx, from, func(bool) func(*ledger.Listing) {
		return func(p *ledger.Listing) { changed[p.Number] = true }
	})
	if err != nil {
		return nil, err
	}
	if news.Afresh || news.Head.WeightsVersion > from.Version {
		return nil, live.ErrNotReady
	}
	counted, err := in.state.ChangedProducts(ctx, f, from.Version, news.Head.Version)
	for _, p := range counted {
		changed[p] = true
	}
	return changed, err
}
