package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Product is a product's catalog entry. One that was only ever counted has no more than an id.
type Product struct {
	Number     cells.Product   `json:"-"`
	ID         string          `json:"productId"`
	Name       *string         `json:"productName"`
	Brand      *string         `json:"brandName"`
	Categories []string        `json:"categories"`
	Price      *json.Number    `json:"price"`
	Currency   *string         `json:"currency" db:"-"` // set by whoever knows the segment
	ImageURL   *string         `json:"imageUrl"`
	URL        *string         `json:"url"`
	LaunchedAt *time.Time      `json:"launchedAt"`
	Attributes json.RawMessage `json:"attributes"`
	ParentID   *string         `json:"parentId"`
	Hidden     bool            `json:"hidden"`
	InStock    bool            `json:"inStock"` // false too when all its variants are out of stock
	Blocked    bool            `json:"blocked"`

	BySegment map[ranking.Combination]Override `json:"-"`
}

// ProductsByID returns those of the products that are known, in no order.
func (l *Ledger) ProductsByID(ctx context.Context, ids ...string) ([]Product, error) {
	return l.products(ctx, `p.id = any($1::text[])`, ids)
}

// ProductsByNumber returns the products, in no order.
func (l *Ledger) ProductsByNumber(ctx context.Context, numbers []cells.Product) ([]Product, error) {
	return l.products(ctx, `p.number = any($1::integer[])`, numbers)
}

func (l *Ledger) products(ctx context.Context, condition string, keys any) ([]Product, error) {
	rows, _ := l.pool.Query(ctx, `
		select p.number, p.id, p.name, coalesce(p.brand, p.family_brand), coalesce(p.family_categories, p.categories), p.price::text, p.image_url, p.url, p.launched_at, convert_to(p.attributes, 'UTF8'),
		       (select id from products where number = p.parent), p.hidden, p.in_stock and not p.sold_out, p.blocked, p.by_segment
		from products p where `+condition, keys)
	products, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Product])
	if err != nil {
		return nil, fmt.Errorf("read products: %w", err)
	}
	return products, nil
}
