// Package board is the one shape in which the product's boards, the baselines' and the expected ones are compared.
package board

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Depth is how many products are compared.
const Depth = 100

// Point is one point in the unit of a Tally, in which every score is a whole number.
const Point = 100_000_000

// Weights are the points for each view, like and order. An order also gets a hundredth of the logarithm of its amount.
type Weights struct{ View, Like, Order int64 }

// Default are the weights of a new shop.
var Default = Weights{View: Point / 10, Like: Point / 5, Order: 7 * Point / 10}

// Counts are what a product gathered. Logs is the sum of its orders' logarithms, in millionths.
type Counts struct{ Views, Likes, Orders, Logs int64 }

// Add adds d to c.
func (c *Counts) Add(d Counts) {
	*c = Counts{c.Views + d.Views, c.Likes + d.Likes, c.Orders + d.Orders, c.Logs + d.Logs}
}

// Points returns the score of c.
func (w Weights) Points(c Counts) int64 {
	return w.View*c.Views + w.Like*c.Likes + w.Order*c.Orders + c.Logs
}

// String spells the weights as the API takes them.
func (w Weights) String() string {
	return fmt.Sprintf("view=%s,like=%s,order=%s", show(w.View), show(w.Like), show(w.Order))
}

// Line is one product on a board.
type Line struct {
	ProductID string      `json:"productId"`
	Score     json.Number `json:"score"`
}

// NewLine shows a score as the API does.
func NewLine(productID string, points int64) Line { return Line{productID, json.Number(show(points))} }

func show(points int64) string { return ranking.Show(ranking.Wide(points)) }

// Board is in rank order.
type Board []Line

// Read returns the board in the body of a page or an export.
func Read(body []byte) (Board, error) {
	var page struct{ Data struct{ Content Board } }
	err := json.Unmarshal(body, &page)
	return page.Data.Content, err
}

// Check returns an error that names the first difference from want. An empty board proves nothing, and never passes.
func (b Board) Check(want Board) error {
	for i := range min(len(b), len(want)) {
		if b[i] != want[i] {
			return fmt.Errorf("the boards differ at rank %d: %v, not %v", i+1, b[i], want[i])
		}
	}
	if len(b) != len(want) || len(b) == 0 {
		return fmt.Errorf("the board has %d products, and the one to compare it with %d", len(b), len(want))
	}
	return nil
}

// Tally is each product's score.
type Tally map[string]int64

// Top ranks the tally.
func (t Tally) Top() Board {
	ids := slices.SortedFunc(maps.Keys(t), func(a, b string) int {
		return cmp.Or(cmp.Compare(t[b], t[a]), ranking.CompareIDs(a, b))
	})
	top := make(Board, min(Depth, len(ids)))
	for i := range top {
		top[i] = NewLine(ids[i], t[ids[i]])
	}
	return top
}
