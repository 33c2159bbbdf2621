package boards

import (
	"context"
	"encoding/json"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
)

// Reason says why a product is not on a board or a list.
type Reason string

// The reasons.
const (
	Blocked      Reason = "BLOCKED"
	Hidden       Reason = "HIDDEN"
	OutOfStock   Reason = "OUT_OF_STOCK"
	OtherGroup   Reason = "OTHER_GROUP"    // it is not in the category, or not of the brand
	TooFewOrders Reason = "TOO_FEW_ORDERS" // for the list
	NotNew       Reason = "NOT_NEW"        // it was not launched within the list's days
	NoValue      Reason = "NO_VALUE"       // it meets every condition, but what it would be ranked by is not above 0
)

// ProductExplanation says where one product stands on a board or a list, and why.
type ProductExplanation struct {
	Product *ledger.Product `json:"product"`
	// RankedAs is the product that the other fields describe: Product, or its top parent.
	RankedAs *ledger.Product `json:"rankedAs"`
	// Rank reaches any depth. It is null if there are Reasons.
	Rank      *int        `json:"rank"`
	Reasons   []Reason    `json:"reasons"`
	Score     json.Number `json:"score,omitempty"`
	Breakdown *Breakdown  `json:"breakdown"`
	Above     *Neighbour  `json:"above,omitempty"`

	// Of a list.
	HalfLifeDays   float64 `json:"halfLifeDays,omitempty"`
	MinOrders      int     `json:"minOrders,omitempty"`
	LaunchedWithin int     `json:"launchedWithin,omitempty"`
}

// Neighbour is the product one rank higher.
type Neighbour struct {
	ProductID   string      `json:"productId"`
	ProductName *string     `json:"productName"`
	Score       json.Number `json:"score"`
}

// ExplainProduct explains a product's place on q's board, from the ledger. A list is not filled.
// It returns nil for an unknown id. The answer holds counts, so it is for callers with a read key.
func (s *Service) ExplainProduct(ctx context.Context, state *mirror.State, id string, q Query) (*ProductExplanation, error) {
	var own, ranked cells.Product
	state.Catalog(func(c *mirror.Catalog) {
		if own, ranked = c.Find(id), c.Find(id); !q.Apart {
			ranked = c.RankedAs(own)
		}
	})
	if own == 0 {
		return nil, nil
	}
	leave, err := s.gate.enter(ctx, s.laneOf(state, q, Trusted))
	if err != nil {
		return nil, err
	}
	defer leave()

	q.Explained = true
	list, _ := state.Lists.Named(q.List.Name)
	board, result := newBoard(state, q), &ProductExplanation{MinOrders: list.MinOrders, LaunchedWithin: list.LaunchedWithin}
	var above mirror.Entry
	err = q.read(ctx, state, board, func(r reader) {
		result.Breakdown, result.Reasons = board.breakdown(state.Signals, r.explain(ranked)), q.reasonsAgainst(state, r, ranked)
		if len(result.Reasons) == 0 {
			entry, rank := r.Entry(ranked), 0
			rank, above = r.RankOf(q.Group, entry)
			result.Rank, result.Score = &rank, board.score(entry)
		}
	})
	if err != nil {
		return nil, err
	}

	numbers := []cells.Product{own, ranked}
	if above.Product != 0 {
		numbers = append(numbers, above.Product)
	}
	products, err := s.details(ctx, state, q.Segment, numbers)
	if err != nil {
		return nil, err
	}
	result.Product, result.RankedAs, result.HalfLifeDays = products[0], products[1], float64(board.HalfLife)
	if above.Product != 0 {
		result.Above = &Neighbour{above.ID, products[2].Name, board.score(above)}
	}
	return result, nil
}

// reasonsAgainst returns all that keeps p off q's board.
func (q Query) reasonsAgainst(state *mirror.State, r reader, p cells.Product) []Reason {
	reasons := []Reason{}
	addIf := func(holds bool, reason Reason) {
		if holds {
			reasons = append(reasons, reason)
		}
	}
	where := state.Visibility(r.Catalog, q.Segment)
	addIf(q.Include != All && where.Blocked(p), Blocked)
	addIf(q.Include == Listed && (where.Hidden(p) || where.Hidden(r.RankedAs(p))), Hidden)
	addIf(q.Include == Listed && !where.InStock(p), OutOfStock)
	// Of several segments, one may hide it while the others have sold out.
	addIf(len(reasons) == 0 && !r.Lists(p), OutOfStock)
	addIf(!r.InGroup(q.Group, p), OtherGroup)
	if r.decay != nil {
		ordered, launched := r.decay.Conditions(p)
		addIf(!ordered, TooFewOrders)
		addIf(!launched, NotNew)
	}
	addIf(len(reasons) == 0 && !r.Entry(p).Value.Positive(), NoValue)
	return reasons
}
