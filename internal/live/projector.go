package live

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

var fills = promauto.NewCounter(prometheus.CounterOpts{
	Name: "shelfrank_live_board_fills_total",
	Help: "Live boards that were written from scratch: a new hour or day, new weights, or a Redis that lost them.",
})

const (
	projectPause = 40 * time.Millisecond
	// idleCheck is how soon a projector with no news notices a new hour, or that Redis has lost a board.
	idleCheck = 500 * time.Millisecond
)

// Projector copies scores from the ledger to Redis. Any number may run at once.
type Projector struct {
	Mirror *mirror.Mirror
	Store  *Store
}

// Run keeps the recent boards live until ctx ends.
func (p Projector) Run(ctx context.Context) {
	var (
		seen    ledger.Version
		checked time.Time
	)
	ops.Repeat(ctx, "project live boards", projectPause, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
		defer cancel()
		head, err := p.Mirror.Ledger.Head(ctx)
		if err != nil || head.Version == seen && time.Since(checked) < idleCheck {
			return err
		}
		err = p.ProjectRecent(ctx, time.Now())
		if err == nil {
			seen, checked = head.Version, time.Now()
		} else if errors.Is(err, ErrBusy) {
			return nil
		}
		return err
	})
}

// ProjectRecent brings the boards that are live at a time up to date, and the next day's once it is open.
func (p Projector) ProjectRecent(ctx context.Context, now time.Time) error {
	calendar := p.Mirror.Ledger.Calendar
	tomorrow := ledger.DayBucket(calendar.Day(now) + 1)
	var cursors []cursor
	for _, board := range append(Recent(calendar, now), tomorrow) {
		at, err := p.Store.cursor(ctx, board)
		if err != nil {
			return err
		}
		if board != tomorrow || at.text != "" {
			cursors = append(cursors, at)
		}
	}
	_, err := p.projectAll(ctx, cursors...)
	return err
}

// Project opens a board or brings it up to date, and returns how many products that wrote.
func (p Projector) Project(ctx context.Context, board ledger.Bucket) (written int, err error) {
	at, err := p.Store.cursor(ctx, board)
	if err != nil {
		return 0, err
	}
	return p.projectAll(ctx, at)
}

// projectAll syncs after the cursors were read, so its state is no older than anything already written.
func (p Projector) projectAll(ctx context.Context, cursors ...cursor) (written int, err error) {
	state, err := p.Mirror.Sync(ctx)
	if err != nil {
		return 0, err
	}
	var busy error
	for _, at := range cursors {
		count, err := p.project(ctx, state, at)
		if errors.Is(err, ErrBusy) {
			busy = err
		} else if err != nil {
			return written, err
		}
		written += count
	}
	return written, busy
}

func (p Projector) project(ctx context.Context, state *mirror.State, at cursor) (written int, err error) {
	if at.busy {
		return 0, ErrBusy
	}
	if at.text == strconv.FormatInt(int64(state.Version), 10) {
		return 0, nil
	}
	from := at.version()
	entries, err := p.changedAfter(ctx, state, Windows(at.board), from)
	if errors.Is(err, errStartOver) || errors.Is(err, ledger.ErrUnknownVersion) {
		from = 0
		fills.Inc()
		err = state.Read(ctx, Windows(at.board), func(r mirror.Ranker) { entries = r.Listed(r.Members(mirror.Group{})) })
	}
	if err != nil {
		return 0, err
	}
	return len(entries), p.Store.write(ctx, at, from, state.Version, entries)
}

var errStartOver = errors.New("the board must be written from scratch")

// changedAfter returns the present entries of the products whose counts or listing changed after a version.
func (p Projector) changedAfter(ctx context.Context, state *mirror.State, windows mirror.Windows, from ledger.Version) (entries []mirror.Entry, err error) {
	if from == 0 || state.WeightsVersion > from {
		return nil, errStartOver
	}
	if known, err := state.Knows(ctx, from); err != nil {
		return nil, err
	} else if !known {
		return nil, errStartOver
	}
	if state.Stamp(windows) <= from || state.Changed(windows) == 0 {
		return nil, nil
	}

	var changed []cells.Product
	for _, w := range [...]ledger.Window{windows.Own, windows.Before} {
		if version, _ := state.Activity(w); version <= from {
			continue
		}
		err := p.Mirror.Ledger.Journal(ctx, w, from, state.Version, func(packed []byte) error {
			return cells.Unpack(packed, func(product cells.Product, _ ranking.Counts) { changed = append(changed, product) })
		})
		if err != nil {
			return nil, err
		}
	}
	err = state.Read(ctx, windows, func(r mirror.Ranker) {
		if state.CatalogVersion > from {
			changed = slices.AppendSeq(changed, r.ChangedAfter(from))
		}
		for _, product := range changed {
			if parent := r.RankedAs(product); parent != product {
				changed = append(changed, parent)
			}
		}
		slices.Sort(changed)
		for _, product := range slices.Compact(changed) {
			entries = append(entries, r.Entry(product))
		}
	})
	return entries, err
}
