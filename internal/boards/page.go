package boards

import (
	"context"
	"encoding/json"
	"time"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Heading says which board a page or an export is of.
type Heading struct {
	Period       ranking.Period  `json:"period"`
	List         string          `json:"list,omitempty"`
	HalfLifeDays float64         `json:"halfLifeDays,omitempty"`
	BaseDate     ranking.Day     `json:"baseDate,omitzero"`
	YearMonth    string          `json:"yearMonth,omitempty"`
	Hour         time.Time       `json:"hour,omitzero"`
	From         ranking.Day     `json:"from,omitzero"`
	To           ranking.Day     `json:"to,omitzero"`
	By           ranking.Measure `json:"by"`
	Category     string          `json:"category,omitempty"`
	Brand        string          `json:"brand,omitempty"`
	Variants     string          `json:"variants,omitempty"`
	Segment      []string        `json:"segment,omitempty"`
	WindowDays   int             `json:"windowDays"`
	AggregatedAt *time.Time      `json:"aggregatedAt"`
}

// Page is part of a board, as users see it.
type Page struct {
	Heading
	// StaleSeconds is set while the ledger cannot be reached: the page was right that long ago.
	StaleSeconds int `json:"staleSeconds,omitempty"`
	// Weights are set when they are not the shop's.
	Weights       ranking.Weights `json:"weights,omitempty"`
	Page          int             `json:"page"`
	Size          int             `json:"size"`
	TotalElements int             `json:"totalElements"`
	TotalPages    int             `json:"totalPages"`
	Content       []Item          `json:"content"`

	Trailing bool `json:"-"` // as in Board
	// Signals are the shop's beyond views, likes and orders. Each has a column in a table.
	Signals ranking.Signals `json:"-"`
}

// Item is one product on a page.
type Item struct {
	Rank         int             `json:"rank"`
	ProductID    string          `json:"productId"`
	ProductName  *string         `json:"productName"`
	BrandName    *string         `json:"brandName"`
	Price        *json.Number    `json:"price"`
	Currency     *string         `json:"currency"`
	ImageURL     *string         `json:"imageUrl"`
	URL          *string         `json:"url"`
	InStock      bool            `json:"inStock"`
	Hidden       bool            `json:"hidden,omitempty"`
	Blocked      bool            `json:"blocked,omitempty"`
	Attributes   json.RawMessage `json:"attributes"`
	Score        json.Number     `json:"score,omitempty"`
	PreviousRank *int            `json:"previousRank"`
	// Filled marks a product that only makes up a short list. It has no score.
	Filled    bool       `json:"filled,omitempty"`
	Breakdown *Breakdown `json:"breakdown,omitempty"`
	// Present is where the product stands under the shop's weights, on a page under other weights.
	Present *Present `json:"present,omitempty"`
}

func newItem(p *ledger.Product, rank, previousRank int) Item {
	return Item{
		Rank: rank, ProductID: p.ID, ProductName: p.Name, BrandName: p.Brand, Price: p.Price, Currency: p.Currency, ImageURL: p.ImageURL, URL: p.URL,
		InStock: p.InStock, Hidden: p.Hidden, Blocked: p.Blocked, Attributes: p.Attributes, PreviousRank: nilIfZero(previousRank),
	}
}

// Present is a product's place under the shop's weights. Both fields are null if it is not on that board.
type Present struct {
	Rank  *int         `json:"rank"`
	Score *json.Number `json:"score"`
}

// Heading describes q's board.
func (s *Service) Heading(q Query, board *Board) Heading {
	calendar := s.Mirror.Ledger.Calendar
	h := Heading{
		Period: q.Period, From: q.Span.First, To: q.Span.Last, By: q.By, Category: q.Group.Category, Brand: q.Group.Brand,
		Segment: q.Segment.Texts(), WindowDays: board.WindowDays, List: q.List.Name, HalfLifeDays: float64(board.HalfLife),
	}
	if q.Apart {
		h.Variants = "apart"
	}
	switch {
	case q.Hour != 0:
		h.Hour = calendar.Start(q.Hour)
	case q.Period == ranking.Monthly:
		h.YearMonth = q.Span.Last.Time().Format("2006-01")
	default:
		h.BaseDate = q.Span.Last
	}
	if !board.AggregatedAt.IsZero() {
		h.AggregatedAt = new(board.AggregatedAt.In(calendar.Zone))
	}
	return h
}

// PublicTime returns what callers who may not see scores are told in place of the time of a board's
// last change. By polling the true time they could count the events, so it follows the clock alone.
func PublicTime(now time.Time) time.Time { return now.Truncate(time.Minute) }

// HideActivity takes out of the page all that tells how much is sold or when: it leaves the order of the products.
func (p *Page) HideActivity(now time.Time) {
	for i := range p.Content {
		p.Content[i].Score = ""
	}
	if p.HalfLifeDays = 0; p.TotalElements == 0 {
		p.AggregatedAt, p.WindowDays = nil, 0 // any data is of products that the board does not list
	} else {
		p.AggregatedAt = new(PublicTime(now))
	}
}

// Page returns the page of q's board with the given number, from 0, and size.
func (s *Service) Page(ctx context.Context, state *mirror.State, q Query, number, size int, caller Caller) (*Page, error) {
	board, err := s.Board(ctx, state, q, caller)
	if err != nil {
		return nil, err
	}
	total := len(board.Entries)
	page := &Page{
		Heading: s.Heading(q, board), Trailing: board.Trailing, Signals: state.Signals.NonCore(),
		Page: number, Size: size, TotalElements: total, TotalPages: (total + size - 1) / size, Content: []Item{},
	}
	if q.Weights != "" {
		page.Weights = board.Weights
	}
	if number >= page.TotalPages {
		return page, nil
	}
	first := number * size
	entries := board.Entries[first:min(first+size, total)]

	before, err := s.Before(ctx, state, q, caller)
	if err != nil {
		return nil, err
	}
	page.Trailing = page.Trailing || before.Trailing
	numbers := productsOf(entries)
	products, err := s.details(ctx, state, q.Segment, numbers)
	if err != nil {
		return nil, err
	}
	for i, p := range products {
		item := newItem(p, first+i+1, before.Rank(p.Number))
		if item.Filled = first+i >= total-board.Filled; item.Filled {
			item.PreviousRank = nil
		} else if item.Score = board.score(entries[i]); q.Explained {
			item.Breakdown = board.breakdown(state.Signals, board.Explanations[first+i])
		}
		page.Content = append(page.Content, item)
	}
	if q.Weights != "" {
		err = s.addPresent(ctx, state, q, page.Content, numbers)
	}
	return page, err
}

// addPresent ranks the same counts under the shop's weights, so that only the weights differ.
func (s *Service) addPresent(ctx context.Context, state *mirror.State, q Query, items []Item, numbers []cells.Product) error {
	q.Weights, q.Explained = state.Weights.String(), false
	present, err := s.Board(ctx, state, q, Trusted)
	if err != nil {
		return err
	}
	for i, p := range numbers {
		items[i].Present = new(Present)
		if rank := present.Rank(p); rank > 0 {
			*items[i].Present = Present{&rank, new(show(present.Entries[rank-1].Value))}
		}
	}
	return nil
}

func productsOf(entries []mirror.Entry) []cells.Product {
	products := make([]cells.Product, len(entries))
	for i, e := range entries {
		products[i] = e.Product
	}
	return products
}

func show(v ranking.Value) json.Number { return json.Number(ranking.Show(v)) }
