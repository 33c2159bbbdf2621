// Package boards answers questions about boards from the cheapest source that is right:
// Redis for the live ones, the published rows for weeks and months, and else the ledger.
package boards

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/shelfrank/shelfrank/internal/cache"
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/publish"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

var loads = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "shelfrank_board_loads_total",
	Help: "Boards that were not in memory, by where they came from: redis, published, ledger, or mended from the last one.",
}, []string{"source"})

// Board is the top of one board.
type Board struct {
	Entries      []mirror.Entry
	Explanations []Explanation // for each entry that is not filled in; may be nil unless the query was Explained
	Formula      ranking.Formula
	Weights      ranking.Weights
	WindowDays   int
	AggregatedAt time.Time // zero for a board that has no data
	// Trailing is set when Redis was a moment behind the ledger. Such a board is kept only briefly.
	Trailing bool

	// Of a list: its half-life, how many of the last entries come from other lists and have no value, and its day.
	HalfLife ranking.HalfLife
	Filled   int
	day      ranking.Day

	leaders  *mirror.Leaders // of a board from the ledger
	indexing sync.Once
	ranks    map[cells.Product]int32
}

// Rank returns the product's rank on b, or 0. Entries must not change after the first call.
func (b *Board) Rank(p cells.Product) int {
	if len(b.Entries) <= 256 {
		return 1 + slices.IndexFunc(b.Entries, func(e mirror.Entry) bool { return e.Product == p })
	}
	b.indexing.Do(func() {
		b.ranks = make(map[cells.Product]int32, len(b.Entries))
		for i, e := range b.Entries {
			b.ranks[e.Product] = int32(i + 1)
		}
	})
	return int(b.ranks[p])
}

// Points returns what the value of one of b's entries stands for.
func (b *Board) Points(e mirror.Entry) float64 {
	if b.HalfLife != 0 {
		return mirror.Points(e.Value, b.HalfLife, b.day)
	}
	return e.Value.Float() / 1e8
}

// score spells the value of one of b's entries.
func (b *Board) score(e mirror.Entry) json.Number {
	if b.HalfLife != 0 {
		return showPoints(b.Points(e))
	}
	return show(e.Value)
}

// Lifetime returns how long an answer may be kept while the ledger stands still.
func Lifetime(trailing bool) time.Duration {
	if trailing {
		return 40 * time.Millisecond
	}
	return time.Hour
}

// Service is safe for concurrent use.
type Service struct {
	Mirror *mirror.Mirror
	Depth  int

	live      *live.Store
	redisRest restTimer
	gate      *gate
	boards    *cache.Cache[Query, *Board]
	published *cache.Cache[ranking.Edition, *publish.Board]
	orders    *cache.Cache[Query, *mirror.Order]
	products  *cache.Cache[cells.Product, *ledger.Product]
}

// New returns a service over a Searchable mirror. Without a live store, every board comes from PostgreSQL.
func New(m *mirror.Mirror, store *live.Store, depth int) *Service {
	return &Service{
		Mirror: m, Depth: depth, live: store, gate: newGate(),
		boards: cache.New(cache.Config[Query, *Board]{
			MaxWeight: 32 << 20,
			Weigh: func(_ Query, b *Board) int {
				return 512 + 64*len(b.Entries) + (40+56*len(b.Formula.Terms))*cap(b.Explanations)
			},
			TTL:         func(b *Board) time.Duration { return Lifetime(b.Trailing) },
			LoadTimeout: time.Minute,
		}),
		published: cache.New(cache.Config[ranking.Edition, *publish.Board]{
			MaxWeight: 24 << 20,
			Weigh:     func(_ ranking.Edition, b *publish.Board) int { return 512 + len(b.Lines)*(80+56*len(b.Formula.Terms)) },
		}),
		orders: cache.New(cache.Config[Query, *mirror.Order]{
			MaxWeight: 48 << 20,
			Weigh:     func(_ Query, o *mirror.Order) int { return min(o.Size(), 16<<20) },
		}),
		products: cache.New(cache.Config[cells.Product, *ledger.Product]{
			MaxWeight: 24 << 20,
			Weigh:     func(_ cells.Product, p *ledger.Product) int { return productWeight(p) },
		}),
	}
}

// Caller says whether work is done for someone with a key.
type Caller bool

// The callers.
const (
	Public  Caller = false
	Trusted Caller = true
)

// Board returns the board that q names, at least as new as state.
func (s *Service) Board(ctx context.Context, state *mirror.State, q Query, caller Caller) (*Board, error) {
	if q.List.Fill {
		return s.filled(ctx, state, q, caller)
	}
	version := int64(q.stamp(state))
	if edition, publishable := q.edition(); publishable {
		if p, found := state.Publication(edition); found {
			version += p.AggregatedAt.UnixMicro() + int64(p.Version+state.ParentsVersion)
		}
	}
	return s.boards.Get(ctx, q, version, func(ctx context.Context) (*Board, error) {
		board, err := s.fromPublished(ctx, state, q)
		if board == nil && err == nil {
			board, err = s.fromRedis(ctx, state, q)
		}
		if board == nil && err == nil {
			board, err = s.fromLedger(ctx, state, q, caller)
		}
		return board, err
	})
}

// Before returns the board one period earlier than q's.
func (s *Service) Before(ctx context.Context, state *mirror.State, q Query, caller Caller) (*Board, error) {
	return s.Board(ctx, state, q.before(s.Mirror.Ledger.Calendar), caller)
}

// Everything returns q's board to its full depth, from the ledger. A list is not filled. Its entries are the caller's to keep.
func (s *Service) Everything(ctx context.Context, state *mirror.State, q Query, caller Caller) (board *Board, err error) {
	leave, err := s.gate.enter(ctx, s.laneOf(state, q, caller))
	if err != nil {
		return nil, err
	}
	defer leave()
	board = newBoard(state, q)
	err = q.read(ctx, state, board, func(r reader) { board.Entries = r.Listed(q.Group) })
	slices.SortFunc(board.Entries, mirror.Entry.Compare)
	return board, err
}

func newBoard(state *mirror.State, q Query) *Board {
	board := &Board{Formula: q.formula(state), Weights: q.weights(state), WindowDays: state.DaysWithData(q.Timeframe, q.Segment), day: q.Span.Last}
	if changed := state.Changed(board.Formula); changed > 0 {
		board.AggregatedAt = max(changed, state.WeightsVersion).Time()
	}
	return board
}
