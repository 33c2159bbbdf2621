package ledger

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

var columnNames = facts.Fields{
	facts.Name: "name", facts.Brand: "brand", facts.Categories: "categories", facts.Price: "price", facts.ImageURL: "image_url", facts.Parent: "parent", facts.Hidden: "hidden", facts.InStock: "in_stock",
}

// wrongFlags finds the products whose sold_out does not follow from their variants, or whose blocked from the recorded changes.
const wrongFlags = `
	select * from (
		select p.number, p.sold_out as was_sold_out, coalesce(v.sold_out, false) as sold_out, p.blocked as was_blocked, coalesce(c.action = 'block', false) as blocked
		from products p
		left join (select parent, not bool_or(in_stock) as sold_out from products where parent is not null group by parent) v on v.parent = p.number
		left join (select distinct on (subject) subject, action from changes where action in ('block', 'unblock') order by subject, id desc) c on c.subject = p.id) f
	where (was_sold_out, was_blocked) <> (sold_out, blocked)`

// Catalog checks each product's columns against its facts, its variants and the record of blocks.
func (a Audit) Catalog(ctx context.Context) error {
	var lost int64
	if err := a.tx.QueryRow(ctx, `
		select coalesce(sum(bit_count(bits) - (select count(*) from products where number between page * 8192 and page * 8192 + 8191 and get_bit(bits, number % 8192) = 1)), 0)
		from (select page, bit_or(bits) as bits from named_products group by page) named`).Scan(&lost); err != nil {
		return fmt.Errorf("count products: %w", err)
	}
	if lost != 0 {
		a.differs("products", "catalog", 0, "rows that are gone: %d", lost)
	}
	if err := a.fields(ctx); err != nil {
		return fmt.Errorf("check catalog fields: %w", err)
	}

	var (
		number    cells.Product
		got, want = make([]bool, 2), make([]bool, 2)
	)
	rows, _ := a.tx.Query(ctx, wrongFlags)
	found, err := pgx.ForEachRow(rows, []any{&number, &got[0], &want[0], &got[1], &want[1]}, func() error {
		a.differs("products", "catalog", number, "%s", describeFields([]string{"sold_out", "blocked"}, got, want))
		return nil
	})
	if err == nil && a.Mend && found.RowsAffected() > 0 {
		err = a.ledger.mendFlags(ctx)
	}
	if err != nil {
		return fmt.Errorf("check catalog flags: %w", err)
	}
	return nil
}

func (a Audit) fields(ctx context.Context) error {
	var (
		number  int32
		id      string
		stored  pgtype.DriverBytes
		got     facts.Fields
		damaged []string
	)
	rows, _ := a.tx.Query(ctx, `
		select coalesce(p.number, 0), id, f.facts, coalesce(p.name, ''), coalesce(p.brand, ''), coalesce(array_to_string(p.categories, E'\n'), ''),
		       coalesce(p.price::text, ''), coalesce(p.image_url, ''),
		       case when p.parent is null then '' else coalesce((select id from products where number = p.parent), '#' || p.parent) end,
		       coalesce(p.hidden::text, ''), coalesce(p.in_stock::text, '')
		from products p full join catalog_facts f using (id)`)
	scans := []any{&number, &id, &stored, &got[facts.Name], &got[facts.Brand], &got[facts.Categories], &got[facts.Price], &got[facts.ImageURL], &got[facts.Parent], &got[facts.Hidden], &got[facts.InStock]}
	_, err := pgx.ForEachRow(rows, scans, func() error {
		product, unreadable := facts.DecodeProduct(stored)
		want := product.Fields()
		want[facts.Hidden], want[facts.InStock] = strconv.FormatBool(want[facts.Hidden] == "true"), strconv.FormatBool(want[facts.InStock] != "false")
		if want[facts.Parent] == id {
			want[facts.Parent] = ""
		}
		switch {
		case number == 0:
			a.differs("products", "catalog", 0, "the row of %q is gone", id)
		case unreadable != nil:
			a.differs("catalog_facts", "catalog", cells.Product(number), "cannot be read")
		case got != want:
			a.differs("products", "catalog", cells.Product(number), "%s", describeFields(columnNames[:], quoted(got[:]), quoted(want[:])))
			if a.Mend {
				damaged = append(damaged, id)
			}
		}
		return nil
	})
	for ids := range slices.Chunk(damaged, rowsPerChange) {
		if err == nil {
			err = a.ledger.mendFields(ctx, ids)
		}
	}
	if err == nil && len(damaged) > 0 {
		err = a.ledger.mendFlags(ctx) // a wrong parent may have been given a wrong stock
	}
	return err
}

func quoted(texts []string) []string {
	out := make([]string, len(texts))
	for i, text := range texts {
		out[i] = strconv.Quote(text)
	}
	return out
}

// mendFields empties the products and applies their facts again, the way that booking does.
func (l *Ledger) mendFields(ctx context.Context, ids []string) error {
	_, err := l.change(ctx, func(c *change) error {
		var (
			entries = map[string]facts.Product{}
			id      string
			stored  []byte
		)
		rows, _ := c.tx.Query(ctx, `
			with emptied as (
				update products set version = $2, name = null, brand = null, categories = default, price = null, image_url = null,
				                    parent = null, hidden = default, in_stock = default
				where id = any($1))
			delete from catalog_facts where id = any($1) returning id, facts`, ids, c.version)
		if _, err := pgx.ForEachRow(rows, []any{&id, &stored}, func() (err error) {
			entries[id], err = facts.DecodeProduct(stored)
			return err
		}); err != nil {
			return err
		}
		return c.reviseCatalog(ctx, ids, func(id string, _ facts.Product) facts.Product { return entries[id] })
	})
	return err
}

func (l *Ledger) mendFlags(ctx context.Context) error {
	_, err := l.change(ctx, func(c *change) error {
		c.writes.Queue(`set local enable_seqscan = on`)
		c.writes.Queue(`set local enable_hashjoin = on`)
		c.writes.Queue(`update products p set version = $1, sold_out = w.sold_out, blocked = w.blocked from (`+wrongFlags+`) w where w.number = p.number`, c.version)
		c.writes.Queue(`update ledger_head set catalog_version = version`)
		return nil
	})
	return err
}

// Rank is one line of a published board as SQL shows it.
type Rank struct {
	ProductID string
	Score     string
}

// StoredBoard is a published board in each form in which it can be read.
type StoredBoard struct {
	Cells  []byte // which the API reads
	Stored []Rank // its products and scores
	Viewed []Rank // its rows in mv_product_rank_weekly or mv_product_rank_monthly
}

// Board returns a published board.
func (s *Snapshot) Board(ctx context.Context, e ranking.Edition) (board StoredBoard, err error) {
	ranks := func(into *[]Rank) func(pgx.Rows) error {
		return func(rows pgx.Rows) (err error) {
			*into, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Rank])
			return err
		}
	}
	view := `mv_product_rank_weekly where base_date = $1::date`
	if e.Period == ranking.Monthly {
		view = `mv_product_rank_monthly where year_month = to_char($1::date, 'YYYY-MM')`
	}
	var reads pgx.Batch
	reads.Queue(`select cells from boards where period = $1 and last_day = $2`, e.Period, e.Last.Time()).
		QueryRow(func(row pgx.Row) error { return row.Scan(&board.Cells) })
	reads.Queue(`
		select coalesce((select id from products where number = u.product), ''), coalesce(u.score, '')
		from boards, unnest(products, scores) with ordinality u (product, score, place)
		where period = $1 and last_day = $2 order by u.place`, e.Period, e.Last.Time()).Query(ranks(&board.Stored))
	reads.Queue(`select product_id, coalesce(score::text, '') from `+view+` order by rank_no`, e.Last.Time()).Query(ranks(&board.Viewed))
	if err := s.tx.SendBatch(ctx, &reads).Close(); err != nil {
		return board, fmt.Errorf("read %s: %w", e, err)
	}
	return board, nil
}
