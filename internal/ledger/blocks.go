package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/event"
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
			if _, err := c.numberProducts(ctx, Kafka, []string{productID}, nil); err != nil {
				return err
			}
		}
		updated, err := c.tx.Exec(ctx, `update products set blocked = $2, version = $3 where id = $1 and blocked <> $2`, productID, blocked, c.version)
		if err == nil && updated.RowsAffected() > 0 {
			c.stampCatalog()
			c.record(actor, action, productID)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("set block: %w", err)
	}
	return nil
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

// WrongBlocks finds the products whose blocked does not follow from the recorded changes.
const WrongBlocks = `
	select p.number, p.blocked from products p
	left join (select distinct on (subject) subject, action from changes where action in ('block', 'unblock') order by subject, id desc) c on c.subject = p.id
	where p.blocked <> coalesce(c.action = 'block', false)`

// RewriteBlocks corrects what WrongBlocks finds.
func (l *Ledger) RewriteBlocks(ctx context.Context) error {
	_, err := l.change(ctx, func(c *change) error {
		c.writes.Queue(`set local enable_seqscan = on`)
		c.writes.Queue(`set local enable_hashjoin = on`)
		c.writes.Queue(`update products p set version = $1, blocked = not w.blocked from (`+WrongBlocks+`) w where w.number = p.number`, c.version)
		c.stampCatalog()
		return nil
	})
	return err
}
