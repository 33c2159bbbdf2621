package rankings

import (
	"errors"
	"net/http"
	"sync"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/internal/backtest"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

var backtestParameters = []string{"list", "weights", "halfLife", "borrow", "from", "to", "category", "brand", "segment", "size"}

// backtest returns a handler that runs one at a time, since each reads a year of counts and takes a core.
func (a *API) backtest() func(http.ResponseWriter, *http.Request) error {
	var running sync.Mutex
	return func(w http.ResponseWriter, r *http.Request) error {
		request, err := readBacktest(r.URL.RawQuery)
		if err != nil {
			return err
		}
		state := a.boards.Mirror.State()
		if state == nil {
			return errStarting
		}
		if !running.TryLock() {
			return reply.Unavailable("another backtest is running; try again when it has ended")
		}
		defer running.Unlock()
		report, err := backtest.Run(r.Context(), a.boards.Mirror.Ledger, state, request)
		if bad, is := errors.AsType[*boards.BadParameter](err); is {
			return reply.BadRequest("%v", bad)
		} else if missing, is := errors.AsType[ledger.NoSuchList](err); is {
			return reply.NotFound("%v", missing)
		} else if err != nil {
			return err
		}
		return reply.Success(w, http.StatusOK, report)
	}
}

func readBacktest(query string) (r backtest.Request, err error) {
	p, err := readParameters(query, backtestParameters)
	if err != nil {
		return r, err
	}
	r = backtest.Request{
		List: p.Get("list"), Change: ranking.ListChange{Weights: p.Get("weights"), HalfLife: p.Get("halfLife")},
		From: p.Get("from"), To: p.Get("to"), Category: p.Get("category"), Brand: p.Get("brand"), Segments: p.Values["segment"],
	}
	if p.Has("borrow") {
		borrow, err := p.number("borrow", 0, 0, ranking.MaxBorrow)
		if err != nil {
			return r, err
		}
		r.Change.Borrow = &borrow
	}
	r.Size, err = p.number("size", backtest.DefaultSize, 1, backtest.MaxSize)
	return r, err
}
