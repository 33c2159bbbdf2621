package ledger

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// SetBlocked keeps a product off every board, or lets it back. It need not be known yet.
func (l *Ledger) SetBlocked(ctx context.Context, productID string, blocked bool, actor string) error {
	if err := event.CheckID(event.ProductID, productID); err != nil {
		return err
	}
	_, err := l.change(ctx, func(c *change) error {
		action := "unblock"
		if blocked {
			action = "block"
			if err := c.number(ctx, Kafka, func(need func(string)) { need(productID) }); err != nil {
				return err
			}
		}
		updated, err := c.tx.Exec(ctx, `update products set blocked = $2, version = $3 where id = $1 and blocked <> $2`, productID, blocked, c.version)
		if err == nil && updated.RowsAffected() > 0 {
			c.writes.Queue(`update ledger_head set catalog_version = version`)
			c.record(actor, action, productID)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("set block: %w", err)
	}
	return nil
}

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
	c.redefine()
}

// Change is the record of one change that a person made.
type Change struct {
	At      time.Time `json:"at"`
	Actor   string    `json:"actor"`
	Action  string    `json:"action"`
	Subject string    `json:"subject"`
}

// Changes returns the newest records of the given actions: block, unblock, weights, void, signal, segment, rates or list.
func (l *Ledger) Changes(ctx context.Context, limit int, actions ...string) ([]Change, error) {
	rows, _ := l.pool.Query(ctx, `select at, actor, action, subject from changes where action = any($2) order by id desc limit $1`, limit, actions)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Change])
}

// Block is a blocked product, with who blocked it and when.
type Block struct {
	ProductID   string    `json:"productId"`
	ProductName *string   `json:"productName"`
	Actor       string    `json:"blockedBy"`
	At          time.Time `json:"blockedAt"`
}

// Blocks returns the blocked products, the latest first.
func (l *Ledger) Blocks(ctx context.Context) ([]Block, error) {
	rows, _ := l.pool.Query(ctx, `
		select p.id, p.name, c.actor, c.at
		from (select distinct on (subject) * from changes where action = 'block' order by subject, id desc) c
		join products p on p.id = c.subject and p.blocked
		order by c.id desc`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Block])
}
