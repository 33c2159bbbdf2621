package ledger

import (
	"context"
	"maps"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// SetWeights changes the weights as in "view=0.2,like=0.5" and returns the result.
// No event is booked again: the ledger holds counts, not points.
func (l *Ledger) SetWeights(ctx context.Context, changes, actor string) (weights ranking.Weights, err error) {
	_, err = l.change(ctx, func(c *change) (err error) {
		if weights, err = c.Weights.With(changes); err != nil {
			return Invalid{err}
		}
		if !maps.Equal(weights, c.Weights) {
			c.setWeights(weights)
			c.record(actor, "weights", weights.String())
		}
		return nil
	})
	return weights, err
}

func (c *change) setWeights(weights ranking.Weights) {
	c.writes.Queue(`update ledger_head set weights = $1, weights_version = version`, weights)
	c.stampDefinitions()
}
