// Package backtest replays a shop's history, and counts how many of each day's orders went to the top of a list as it was that morning.
package backtest

import (
	"context"
	"fmt"
	"slices"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Run returns the report on a request. A wrong request gives a *boards.BadParameter or a ledger.NoSuchList.
func Run(ctx context.Context, l *ledger.Ledger, state *mirror.State, r Request) (*Report, error) {
	list, q, days, err := r.plan(state, l)
	if err != nil {
		return nil, err
	}
	lists := state.Lists.With(list)
	t := &trial{state: state, query: q, size: r.Size, replay: state.Replay(lists), shelves: q.Shelves(lists), sold: newSales(l, state, q)}
	for range Windows {
		t.windows = append(t.windows, newSales(l, state, q))
	}
	advance := func(int64) {}
	if r.Progress != nil {
		advance = r.Progress("replaying", int64(days.Days()))
	}
	report := &Report{
		List: list, From: days.First, To: days.Last, Size: r.Size,
		Catch: Catch{Caught: map[string]int64{}}, CatchRates: map[string]float64{}, Unknown: limitations, Days: []Day{},
	}
	for date := days.First; date <= days.Last; date++ {
		day, err := t.scoreDay(ctx, date)
		if err != nil {
			return nil, fmt.Errorf("replay %s: %w", date, err)
		}
		advance(1)
		if day.Orders > 0 {
			report.add(day)
		}
	}
	return report, nil
}

// trial is the state of one backtest, which moves forward a day at a time.
type trial struct {
	state   *mirror.State
	query   boards.Query
	size    int
	replay  *mirror.Replay
	shelves []mirror.Shelf
	sold    *sales   // on the day that is predicted
	windows []*sales // before it, for each of Windows
}

// scoreDay counts the day's orders that went to the list, to each window's best sellers, and to the day's own.
func (t *trial) scoreDay(ctx context.Context, date ranking.Day) (Day, error) {
	day := Day{Date: date, Catch: Catch{Caught: map[string]int64{}}}
	if err := ctx.Err(); err != nil {
		return day, err
	}
	if err := t.sold.days.MoveTo(ctx, ranking.Span{First: date, Last: date}, t.sold.add); err != nil {
		return day, err
	}
	var (
		orders = map[cells.Product]int64{}
		tops   = map[string][]mirror.Entry{}
	)
	t.rank(t.sold, func(r *mirror.Ranker) {
		for _, e := range r.Listed(t.query.Group) {
			orders[e.Product] = r.Counts(e.Product)[0].Orders
			day.Orders += orders[e.Product]
		}
		tops[Hindsight] = r.Top(t.query.Group, t.size)
	})
	if day.Orders == 0 {
		return day, nil
	}

	for i, w := range Windows {
		before := ranking.Span{Last: date - 1}
		if w.days > 0 {
			before.First = date - w.days
		}
		if err := t.windows[i].days.MoveTo(ctx, before, t.windows[i].add); err != nil {
			return day, err
		}
		t.rank(t.windows[i], func(r *mirror.Ranker) { tops[w.Name] = r.Top(t.query.Group, t.size) })
	}
	top, halfLife, err := t.listTop(ctx, date)
	if err != nil {
		return day, err
	}
	tops[TheList], day.HalfLifeDays, day.Top = top, float64(halfLife), []string{}
	for _, e := range top {
		day.Top = append(day.Top, e.ID)
	}
	for name, top := range tops {
		day.Caught[name] = 0
		for _, e := range top {
			day.Caught[name] += orders[e.Product]
		}
	}
	return day, nil
}

// listTop returns the top of the list at the start of a day. Like a page of the API, it is filled up from the later shelves.
func (t *trial) listTop(ctx context.Context, date ranking.Day) (page []mirror.Entry, halfLife ranking.HalfLife, err error) {
	for i := 0; err == nil && i < len(t.shelves) && len(page) < t.size; i++ {
		t.shelves[i].Day = date
		err = t.replay.Read(ctx, t.shelves[i], func(r *mirror.Ranker, d *mirror.Decay) {
			if i == 0 {
				halfLife = d.HalfLife
			}
			shown := t.shown(r.Catalog)
			r.Lists = func(p cells.Product) bool {
				return shown(p) && !slices.ContainsFunc(page, func(e mirror.Entry) bool { return e.Product == p })
			}
			page = append(page, r.Top(t.query.Group, t.size-len(page))...)
		})
	}
	return page, halfLife, err
}

// shown reports which products shoppers can see. It ignores stock, because past stock is not stored.
func (t *trial) shown(c *mirror.Catalog) func(cells.Product) bool {
	where := t.state.Visibility(c, t.query.Segment)
	return func(p cells.Product) bool { return !where.Hidden(p) && !where.Blocked(p) }
}

// byOrders has no term for the corrections that count an order once for a parent, because sales adds those to its one tally.
var byOrders = ranking.NewFormula(ranking.Timeframe{Period: ranking.Custom}, ranking.ByOrders, "", nil, nil).VariantsApart().Terms

// rank calls read with a Ranker that sorts the sales by orders. It is valid only during the call.
func (t *trial) rank(s *sales, read func(*mirror.Ranker)) {
	t.state.Catalog(func(c *mirror.Catalog) {
		r := t.state.Ranker(c, ranking.Formula{Terms: byOrders}, []*cells.Tally{s.tally})
		r.Lists = t.shown(c)
		read(r)
	})
}

// sales are the orders of some days.
type sales struct {
	days  *ledger.SlidingDays
	tally *cells.Tally
}

func newSales(l *ledger.Ledger, state *mirror.State, q boards.Query) *sales {
	return &sales{l.SlidingDays(state.Series(q.Segment, ranking.CoreSignals, ranking.FamilyCorrection), state.Version), new(cells.Tally)}
}

func (s *sales) add(_ ranking.Day, p cells.Product, c ranking.Counts) {
	if c.Orders != 0 {
		s.tally.Add(p, ranking.Counts{Orders: c.Orders})
	}
}
