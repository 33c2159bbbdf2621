package live

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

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
	// idleCheck is how soon a projector notices, while the ledger stands still, a new hour, or that Redis has lost a board.
	idleCheck = 500 * time.Millisecond
)

// Projector copies scores from the ledger to Redis. Any number may run at once.
type Projector struct {
	Mirror *mirror.Mirror
	Store  *Store
}

// Run keeps the recent boards live until ctx ends. A board that fails holds up no other.
func (p Projector) Run(ctx context.Context) {
	var (
		seen    ledger.Version
		checked time.Time
		failed  = failures{}
		backlog backlogPause
	)
	trouble := ops.Trouble{Task: "write live boards"}
	defer trouble.Forget()
	ops.Repeat(ctx, "project live boards", projectPause, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
		defer cancel()
		head, err := p.Mirror.Ledger.Head(ctx)
		if err != nil {
			return err
		}
		isIdle := head.Version == seen && time.Since(checked) < idleCheck
		if isIdle || backlog.isPausing(head.Version) {
			return nil
		}
		started := time.Now()
		err = p.projectRecent(ctx, p.Mirror.Ledger.Now(), failed)
		backlog.notePass(time.Since(started))
		if errors.Is(err, ErrBusy) {
			err = nil
		} else if err == nil {
			seen, checked = head.Version, time.Now()
		}
		trouble.Note(ctx, failed.err())
		return err
	})
}

// ProjectRecent brings the boards that are live at a time up to date, and the next day's once it is open.
func (p Projector) ProjectRecent(ctx context.Context, now time.Time) error {
	failed := failures{}
	err := p.projectRecent(ctx, now, failed)
	return cmp.Or(failed.err(), err)
}

// projectRecent keeps the errors of single boards in failed. It returns ErrBusy, or an error that concerns all boards.
func (p Projector) projectRecent(ctx context.Context, now time.Time, failed failures) error {
	calendar := p.Mirror.Ledger.Calendar
	tomorrow := ranking.Daily.On(calendar.Day(now) + 1)
	boards := append(Recent(calendar, now), tomorrow)
	maps.DeleteFunc(failed, func(board ranking.Timeframe, _ failure) bool { return !slices.Contains(boards, board) })

	var cursors []cursor
	for _, board := range boards {
		started := time.Now()
		if started.Before(failed[board].retryAt) {
			continue
		}
		at, err := p.Store.cursor(ctx, board)
		switch {
		case err != nil && !IsReply(err):
			return err
		case err != nil || board == tomorrow && at.text == "":
			failed.note(board, started, err)
		default:
			cursors = append(cursors, at)
		}
	}
	// Syncing after the cursors were read gives a state that is no older than anything already written.
	state, err := p.Mirror.Sync(ctx)
	if err != nil {
		return err
	}
	var busy error
	for _, at := range cursors {
		started := time.Now()
		_, err := p.project(ctx, state, at)
		if errors.Is(err, ErrBusy) {
			busy = err
			continue
		}
		failed.note(at.board, started, err)
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return busy
}

// Project opens a board or brings it up to date, and returns how many products that wrote.
func (p Projector) Project(ctx context.Context, board ranking.Timeframe) (written int, err error) {
	at, err := p.Store.cursor(ctx, board)
	if err != nil {
		return 0, err
	}
	state, err := p.Mirror.Sync(ctx) // after the cursor, as in projectRecent
	if err != nil {
		return 0, err
	}
	return p.project(ctx, state, at)
}

func (p Projector) project(ctx context.Context, state *mirror.State, at cursor) (written int, err error) {
	if at.busy {
		return 0, ErrBusy
	}
	if at.text == strconv.FormatInt(int64(state.Version), 10) {
		return 0, nil
	}
	from, formula := at.version(), state.Formula(at.board, "").Weighted()
	entries, err := changedAfter(ctx, state, formula, from)
	if errors.Is(err, errStartOver) || errors.Is(err, ledger.ErrUnknownVersion) {
		from = 0
		fills.Inc()
		err = state.Read(ctx, formula, func(r *mirror.Ranker) { entries = r.Listed(mirror.Group{}) })
	}
	if err != nil {
		return 0, err
	}
	return len(entries), p.Store.write(ctx, at, from, state.Version, entries)
}

var errStartOver = errors.New("the board must be written from scratch")

// changedAfter returns the present entries of the products whose counts or listing changed after a version.
func changedAfter(ctx context.Context, state *mirror.State, f ranking.Formula, from ledger.Version) (entries []mirror.Entry, err error) {
	if from == 0 || state.WeightsVersion > from {
		return nil, errStartOver
	}
	if known, err := state.Knows(ctx, from); err != nil {
		return nil, err
	} else if !known {
		return nil, errStartOver
	}
	if state.Stamp(f) <= from || state.Changed(f) == 0 {
		return nil, nil
	}

	changed, err := state.ChangedProducts(ctx, f, from, state.Version)
	if err != nil {
		return nil, err
	}
	err = state.Read(ctx, f, func(r *mirror.Ranker) {
		for _, product := range changed {
			entries = append(entries, r.Entry(product))
		}
	})
	return entries, err
}
