package boards

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/publish"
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
	if !found || state.RulesChanged(publication.Version) {
		return nil, nil
	}
	version := publication.AggregatedAt.UnixMicro() + int64(state.DefinitionsVersion)
	stored, err := s.published.Get(ctx, edition, version, func(ctx context.Context) (*publish.Board, error) {
		stored, err := publish.Read(ctx, s.Mirror.Ledger.Pool(), state, edition)
		if stored == nil && err == nil {
			err = fmt.Errorf("the %s: %w", edition, ledger.ErrUnknownVersion)
		}
		return stored, err
	})
	if err != nil {
		return nil, err
	}

	var (
		lines     []publish.Line
		runsShort bool
	)
	state.Catalog(func(c *mirror.Catalog) { lines, runsShort = stored.Listed(s.Depth, q.lists(state, c)) })
	if runsShort {
		return nil, nil
	}
	board := &Board{Formula: stored.Formula, Weights: stored.Weights, WindowDays: stored.WindowDays, AggregatedAt: stored.AggregatedAt}
	for _, line := range lines {
		board.Entries, board.Explanations = append(board.Entries, line.Entry), append(board.Explanations, Explanation{Counts: line.Counts})
	}
	loads.WithLabelValues("published").Inc()
	return board, nil
}

// fromRedis cannot answer an Explained query: Redis holds no counts.
func (s *Service) fromRedis(ctx context.Context, state *mirror.State, q Query) (*Board, error) {
	if q.Explained {
		return nil, nil
	}
	var entries []mirror.Entry
	usable, trailing := s.readLive(ctx, state, q, func(ctx context.Context) (version ledger.Version, err error) {
		entries, version, err = s.live.Top(ctx, q.Timeframe, s.Depth)
		return version, err
	})
	if !usable {
		return nil, nil
	}
	loads.WithLabelValues("redis").Inc()
	board := newBoard(state, q)
	board.Entries, board.Trailing = entries, trailing
	return board, nil
}

const (
	redisTimeout  = 150 * time.Millisecond
	redisRestTime = time.Second
)

var redisTrouble = ops.RequestTrouble("read live boards")

// restTimer keeps requests from each waiting for a Redis that is down.
type restTimer struct{ until atomic.Int64 }

// readLive calls read if q's board is kept in Redis, and reports whether what it read may be served.
func (s *Service) readLive(ctx context.Context, state *mirror.State, q Query, read func(context.Context) (ledger.Version, error)) (usable, trailing bool) {
	if s.live == nil || !q.overall() || q.Include != Listed || time.Now().UnixNano() < s.redisRest.until.Load() ||
		!slices.Contains(live.Recent(s.Mirror.Ledger.Calendar, s.Mirror.Ledger.Now()), q.Timeframe) {
		return false, false
	}
	quick, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	version, err := read(quick)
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
	stamp := state.Stamp(q.formula(state))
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
		if list, _ := state.Lists.Named(q.List.Name); q.isList() {
			board.HalfLife = slices.Max(list.HalfLife.Choices())
		}
		return board, nil
	}
	last, _, found := s.boards.Last(q)
	mend := func(r reader) {
		if found && last.leaders != nil {
			board.take(r, r.Mend(last.leaders, q.Group), q.Explained)
		}
	}
	// Mending from what is in memory costs so little that it does not wait at the gate.
	if found && last.leaders != nil && q.isHeld(state, board) {
		if err := q.read(ctx, state, board, mend); err != nil || board.leaders != nil {
			loads.WithLabelValues("mended").Inc()
			return board, err
		}
		board, found = newBoard(state, q), false
	}
	leave, err := s.gate.enter(ctx, s.laneOf(state, q, caller))
	if err != nil {
		return nil, err
	}
	defer leave()
	return board, q.read(ctx, state, board, func(r reader) {
		source := "mended"
		if mend(r); board.leaders == nil {
			source = "ledger"
			board.take(r, r.Leaders(q.Group, s.Depth), q.Explained)
		}
		loads.WithLabelValues(source).Inc()
	})
}

// take makes some leaders, if they are not nil, the entries of b.
func (b *Board) take(r reader, leaders *mirror.Leaders, explained bool) {
	if b.leaders = leaders; leaders == nil {
		return
	}
	b.Entries = leaders.Entries()
	for i := 0; explained && i < len(b.Entries); i++ {
		b.Explanations = append(b.Explanations, r.explain(b.Entries[i].Product))
	}
}

// laneOf keeps storefronts, which ask for the current boards, from queueing behind someone who walks the archive.
// Values that add up, or that are made up, can be chosen in more ways than any cache holds.
func (s *Service) laneOf(state *mirror.State, q Query, caller Caller) *lane {
	switch {
	case caller == Trusted:
		return nil
	case s.isRecent(state, q) && !q.Segment.AddsUp() && len(state.Segments.Select(q.Segment)) > 0:
		return s.gate.current
	}
	return s.gate.archive
}

// isRecent reports whether q is of the period's default date or of today, or one period before either.
func (s *Service) isRecent(state *mirror.State, q Query) bool {
	calendar, now := s.Mirror.Ledger.Calendar, s.Mirror.Ledger.Now()
	if q.isList() {
		return q.Span.Last == calendar.Day(now)
	}
	current, today := Current(state, calendar, q.Period, now).Timeframe, q.Period.At(calendar, now)
	return slices.Contains([]ranking.Timeframe{current, current.Before(calendar), today, today.Before(calendar)}, q.Timeframe)
}
