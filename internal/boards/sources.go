package boards

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"
	"time"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Each source returns a nil board when it cannot answer the query.

func (s *Service) fromPublished(ctx context.Context, state *mirror.State, q Query) (*Board, error) {
	edition, publishable := q.edition()
	if !publishable {
		return nil, nil
	}
	publication, found := state.Publication(edition)
	// New weights and parents apply at once, not only when the board has been built again.
	if !found || state.Regrouped(publication) {
		return nil, nil
	}
	stored, err := s.published.Get(ctx, edition, publication.AggregatedAt.UnixMicro(), func(ctx context.Context) (ledger.Board, error) {
		stored, _, err := s.Mirror.Ledger.Published(ctx, edition)
		return stored, err
	})
	if err != nil {
		return nil, err
	}

	board := &Board{Weights: stored.Weights, WindowDays: stored.WindowDays, AggregatedAt: stored.AggregatedAt}
	counts := make(map[cells.Product]ranking.Counts, len(stored.Cells))
	state.Catalog(func(c *mirror.Catalog) {
		for _, cell := range stored.Cells {
			if id, listable := c.Listing(cell.Product); listable || q.IncludeAll && id != "" {
				board.Entries = append(board.Entries, mirror.Entry{Product: cell.Product, ID: id, Value: stored.Weights.Points(cell.Counts)})
				counts[cell.Product] = cell.Counts
			}
		}
	})
	if len(board.Entries) < s.Depth && !stored.Complete {
		return nil, nil // so much is left out that the spare depth has run out
	}
	slices.SortFunc(board.Entries, mirror.Entry.Compare)
	board.Entries = slices.Clone(board.Entries[:min(s.Depth, len(board.Entries))])
	for _, e := range board.Entries {
		board.Counts = append(board.Counts, Counts{Own: counts[e.Product]})
	}
	loads.WithLabelValues("published").Inc()
	return board, nil
}

func (s *Service) fromRedis(ctx context.Context, state *mirror.State, q Query) (*Board, error) {
	board := newBoard(state, q)
	var usable bool
	usable, board.Trailing = s.readLive(ctx, state, q, func(ctx context.Context, bucket ledger.Bucket) (version ledger.Version, err error) {
		board.Entries, version, err = s.live.Top(ctx, bucket, s.Depth)
		return version, err
	})
	if !usable {
		return nil, nil
	}
	loads.WithLabelValues("redis").Inc()
	if !q.Explained {
		return board, nil
	}
	// Values are taken again from the counts, so that a breakdown always adds up to its score.
	chosen := make([]cells.Product, len(board.Entries))
	for i, e := range board.Entries {
		chosen[i] = e.Product
	}
	return board, s.rank(ctx, state, q, board, func(*mirror.Catalog) iter.Seq[cells.Product] { return slices.Values(chosen) })
}

const (
	redisPatience = 150 * time.Millisecond
	redisRestTime = time.Second
)

var redisTrouble = ops.RequestTrouble("read live boards")

// restTimer keeps requests from each waiting for a Redis that is down.
type restTimer struct{ until atomic.Int64 }

// readLive calls read if q's board is kept in Redis, and reports whether what it read may be served.
func (s *Service) readLive(ctx context.Context, state *mirror.State, q Query, read func(context.Context, ledger.Bucket) (ledger.Version, error)) (usable, trailing bool) {
	now, windows := time.Now(), q.windows()
	bucket := ledger.Bucket{Grain: windows.Own.Grain, Slot: windows.Own.Last}
	if s.live == nil || !q.overall() || q.IncludeAll || q.Period != ranking.Daily && q.Period != ranking.Hourly ||
		!slices.Contains(live.Recent(s.Mirror.Ledger.Calendar, now), bucket) || now.UnixNano() < s.redisRest.until.Load() {
		return false, false
	}
	quick, cancel := context.WithTimeout(ctx, redisPatience)
	defer cancel()
	version, err := read(quick, bucket)
	if err != nil {
		if !errors.Is(err, live.ErrNotReady) {
			redisTrouble.Note(ctx, err)
			if !live.IsReply(err) && ctx.Err() == nil {
				s.redisRest.until.Store(time.Now().Add(redisRestTime).UnixNano())
			}
		}
		return false, false
	}
	// Counts may trail by a moment, or busy boards would never be read. Other weights may not.
	stamp := state.Stamp(windows)
	if version < min(stamp, s.Mirror.MomentAgo()) || version < state.WeightsVersion {
		return false, false
	}
	known, err := state.Knows(ctx, version)
	if err != nil {
		redisTrouble.Note(ctx, fmt.Errorf("look up the board's version in the ledger: %w", err))
		return false, false
	}
	return known, version < stamp
}

func (s *Service) fromLedger(ctx context.Context, state *mirror.State, q Query, caller Caller) (*Board, error) {
	board := newBoard(state, q)
	var known bool
	if state.Catalog(func(c *mirror.Catalog) { known = c.Knows(q.Group) }); !known || board.AggregatedAt.IsZero() {
		return board, nil
	}
	// Storefronts ask for the current boards, and must not queue behind someone who walks the archive.
	if s.isRecent(state, q) {
		caller = Trusted
	}
	leave, err := s.gate.enter(ctx, caller)
	if err != nil {
		return nil, err
	}
	defer leave()
	loads.WithLabelValues("ledger").Inc()
	return board, s.rank(ctx, state, q, board, func(c *mirror.Catalog) iter.Seq[cells.Product] { return c.Members(q.Group) })
}

// isRecent reports whether q is of the period's default date or of today, or one period before either.
func (s *Service) isRecent(state *mirror.State, q Query) bool {
	calendar, now := s.Mirror.Ledger.Calendar, time.Now()
	current := Current(state, calendar, q.Period, now)
	today := current
	if q.Hour == 0 {
		today.Span = q.Period.Span(calendar.Day(now))
	}
	return slices.ContainsFunc([]Query{current, current.before(calendar), today, today.before(calendar)}, func(recent Query) bool {
		return q.Span == recent.Span && q.Hour == recent.Hour
	})
}

func (s *Service) rank(ctx context.Context, state *mirror.State, q Query, board *Board, candidates func(*mirror.Catalog) iter.Seq[cells.Product]) error {
	return state.Read(ctx, q.windows(), func(r mirror.Ranker) {
		q.tune(&r, board.Weights)
		board.Entries = r.Top(candidates(r.Catalog), s.Depth)
		for i := 0; q.Explained && i < len(board.Entries); i++ {
			own, before := r.Counts(board.Entries[i].Product)
			board.Counts = append(board.Counts, Counts{own, before})
		}
	})
}
