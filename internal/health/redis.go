package health

import (
	"context"
	"errors"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Redis describes the live boards.
type Redis struct {
	Server
	Boards []LiveBoard `json:"boards,omitempty"`
}

// LiveBoard is one of the boards that the consumers keep in Redis.
type LiveBoard struct {
	Name string `json:"name"`
	// Ready is false for a board that is missing. Its readers are answered from the ledger.
	Ready bool `json:"ready"`
	// Behind is for how long the ledger has been ahead of it. It is nil when either is unknown.
	Behind *Seconds `json:"behindSeconds"`
}

// liveNames has the names of each live period's present board and of the one before, in the order of live.Recent.
var liveNames = map[ranking.Period][2]string{ranking.Daily: {"today", "yesterday"}, ranking.Hourly: {"this hour", "last hour"}}

func (c Checker) redis(ctx context.Context, now time.Time) *Redis {
	asking, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	// A board that is being written, or whose hour has just begun, gets a moment.
	retryUntil := time.Now().Add(c.Timeout / 3)
	var (
		part     Redis
		versions []ledger.Version
	)
	for i, board := range live.Recent(c.Ledger.Calendar, now) {
		_, version, err := c.Live.Top(asking, board, 1)
		for errors.Is(err, live.ErrNotReady) && time.Now().Before(retryUntil) && ops.Sleep(asking, 25*time.Millisecond) == nil {
			_, version, err = c.Live.Top(asking, board, 1)
		}
		if err != nil && !errors.Is(err, live.ErrNotReady) {
			return &Redis{Server: Down(err)}
		}
		part.Boards, versions = append(part.Boards, LiveBoard{Name: liveNames[board.Period][i%2], Ready: err == nil}), append(versions, version)
	}

	comparing, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	for i, version := range versions {
		if !part.Boards[i].Ready {
			continue
		}
		if behind, err := c.Ledger.Behind(comparing, version); err == nil {
			part.Boards[i].Behind = new(seconds(behind))
		}
	}
	return &part
}

func (r Redis) addProblems(p *problems, limits Limits) {
	p.addIf(!r.Up(), "Redis: %s", r.Error)
	for _, board := range r.Boards {
		p.addIf(!board.Ready, "the live board of %s is not in Redis", board.Name)
		p.addIf(board.Behind != nil && *board.Behind > seconds(limits.LiveDelay), "the live board of %s is %s behind the ledger", board.Name, board.Behind)
	}
}
