package boards

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// details returns the catalog entries of products, in their order, as a segment shows them.
func (s *Service) details(ctx context.Context, state *mirror.State, segment ranking.Filter, numbers []cells.Product) ([]*ledger.Product, error) {
	products, err := s.stored(ctx, state, numbers)
	if err != nil {
		return nil, err
	}
	return inSegment(state, segment, products), nil
}

// inSegment replaces each product by a copy as a segment shows it.
func inSegment(state *mirror.State, segment ranking.Filter, products []*ledger.Product) []*ledger.Product {
	// Of several values of one name, none is more the board's than another, so they set no name or price.
	var overriding []ranking.Combination
	for _, labels := range slices.Backward(segment.ByName()) {
		if len(labels) == 1 {
			overriding = append(overriding, state.Segments.Number(ranking.NewSegment(labels[0])))
		}
	}
	state.Catalog(func(c *mirror.Catalog) {
		where := state.Visibility(c, segment)
		for i, stored := range products {
			p := *stored
			if p.Currency = nilIfZero(state.Currency); segment != "" {
				p.Hidden, p.InStock = where.Hidden(p.Number), where.InStock(p.Number)
			}
			for _, combination := range overriding {
				override(&p, stored.BySegment[combination], state.Currency)
			}
			products[i] = &p
		}
	})
	return products
}

// override keeps a price with its currency: a segment's currency does not relabel the whole shop's price.
func override(p *ledger.Product, own ledger.Override, shopCurrency string) {
	p.Name, p.URL, p.ImageURL = cmp.Or(nilIfZero(own.Name), p.Name), cmp.Or(nilIfZero(own.URL), p.URL), cmp.Or(nilIfZero(own.ImageURL), p.ImageURL)
	if own.Price != "" {
		p.Price, p.Currency = new(json.Number(own.Price)), nilIfZero(cmp.Or(own.Currency, shopCurrency))
	}
}

// stored returns the whole catalog entries of products, in their order. Only those that changed are read again.
func (s *Service) stored(ctx context.Context, state *mirror.State, numbers []cells.Product) ([]*ledger.Product, error) {
	products, versions := make([]*ledger.Product, len(numbers)), map[cells.Product]int64{}
	var missing []cells.Product
	state.Catalog(func(c *mirror.Catalog) {
		for i, p := range numbers {
			var found bool
			if products[i], found = s.products.Peek(p, int64(c.Version(p))); !found {
				missing, versions[p] = append(missing, p), int64(c.Version(p))
			}
		}
	})
	if len(missing) == 0 {
		return products, nil
	}
	loaded, err := s.load(ctx, missing)
	if err != nil {
		return nil, err
	}
	for i := range products {
		if products[i] == nil {
			products[i], loaded = loaded[0], loaded[1:]
			s.products.Put(products[i].Number, versions[products[i].Number], products[i])
		}
	}
	return products, nil
}

// load reads the whole catalog entries of products, in their order.
func (s *Service) load(ctx context.Context, numbers []cells.Product) ([]*ledger.Product, error) {
	loaded, err := s.Mirror.Ledger.ProductsByNumber(ctx, numbers)
	if err != nil {
		return nil, err
	}
	products, byNumber := make([]*ledger.Product, len(numbers)), make(map[cells.Product]*ledger.Product, len(loaded))
	for _, p := range loaded {
		byNumber[p.Number] = &p
	}
	for i, p := range numbers {
		if products[i] = byNumber[p]; products[i] == nil {
			return nil, fmt.Errorf("product number %d: %w", p, ledger.ErrUnknownVersion)
		}
	}
	return products, nil
}

func productWeight(p *ledger.Product) int {
	weight := 500 + len(p.Attributes)
	for _, text := range [...]*string{p.Name, p.Brand, p.ImageURL, p.URL} {
		if text != nil {
			weight += len(*text)
		}
	}
	for _, category := range p.Categories {
		weight += 16 + len(category)
	}
	for _, own := range p.BySegment {
		weight += 120 + len(own.Name) + len(own.URL) + len(own.ImageURL)
	}
	return weight
}
