package rankings

import (
	"errors"
	"math"
	"net/http"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/internal/backtest"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

var backtestParameters = []string{
	"list", "weights", "halfLife", "borrow", "minOrders", "launchedWithin", "from", "to", "category", "brand", "segment", "size",
}

func (a *API) backtest(w http.ResponseWriter, r *http.Request) error {
	tried, err := readBacktest(r.URL.RawQuery)
	if err != nil {
		return err
	}
	state := a.boards.Mirror.State()
	if state == nil {
		return reply.ErrStarting
	}
	if !a.backtesting.TryLock() {
		return reply.Unavailable("another backtest is running; try again when it has ended")
	}
	defer a.backtesting.Unlock()
	report, err := backtest.Run(r.Context(), a.boards.Mirror.Ledger, state, tried)
	if bad, is := errors.AsType[*boards.BadParameter](err); is {
		return reply.BadRequest("%v", bad)
	} else if err != nil {
		return listProblem(err)
	}
	return reply.Success(w, http.StatusOK, report)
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
	if r.Change.Borrow, err = p.optionalNumber("borrow", ranking.MaxBorrow); err != nil {
		return r, err
	}
	// The list checks the upper limits of these two.
	if r.Change.MinOrders, err = p.optionalNumber("minOrders", math.MaxInt32); err != nil {
		return r, err
	}
	if r.Change.LaunchedWithin, err = p.optionalNumber("launchedWithin", math.MaxInt32); err != nil {
		return r, err
	}
	r.Size, err = p.number("size", backtest.DefaultSize, 1, backtest.MaxSize)
	return r, err
}
