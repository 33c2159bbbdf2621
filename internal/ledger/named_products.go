package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shelfrank/shelfrank/internal/cells"
)

// productsPerPage is the length of named_products.bits.
const productsPerPage = 8192

// productSet is a set of product numbers, in the pages of named_products.
type productSet map[int32]*[productsPerPage / 8]byte

// add reports whether p is new to the set.
func (s productSet) add(p cells.Product) bool {
	page := s[int32(p/productsPerPage)]
	if page == nil {
		page = new([productsPerPage / 8]byte)
		s[int32(p/productsPerPage)] = page
	}
	at, bit := &page[p%productsPerPage/8], byte(0x80)>>(p%8)
	isNew := *at&bit == 0
	*at |= bit
	return isNew
}

// queue records that a source has named the products.
func (s productSet) queue(writes *pgx.Batch, source Source) {
	if len(s) == 0 {
		return
	}
	pages := slices.Sorted(maps.Keys(s))
	bits := make([]pgtype.Bits, len(pages))
	for i, page := range pages {
		bits[i] = pgtype.Bits{Bytes: s[page][:], Len: productsPerPage, Valid: true}
	}
	writes.Queue(`
		insert into named_products as n select $1, * from unnest($2::integer[], $3::varbit[])
		on conflict (source, page) do update set bits = n.bits | excluded.bits where n.bits | excluded.bits <> n.bits`, source, pages, bits)
}

// pagesPerRemoval keeps one transaction of removeProducts near a second.
const pagesPerRemoval = 16

// removeProducts removes some of the products that no other source has named, once all else of the source is withdrawn.
// It returns how many pages it went through.
func (c *change) removeProducts(ctx context.Context, source Source) (pages int, err error) {
	var removed int
	err = c.tx.QueryRow(ctx, `
		with own as (
			delete from named_products where source = $1 and page in (select page from named_products where source = $1 order by page limit $2)
			returning page, bits & ~coalesce(
				(select bit_or(bits) from named_products other where other.page = named_products.page and other.source <> $1), 0::bit(8192)) as alone),
		removed as (
			delete from products p using own
			where position(b'1' in alone) > 0 and p.number between own.page * 8192 and own.page * 8192 + 8191 and get_bit(alone, p.number % 8192) = 1
			  -- A value that could not be taken back keeps its product, and the parent that it names.
			  and not exists (select from catalog_facts where id = p.id) and not exists (select from products where parent = p.number)
			returning number),
		unindexed as (delete from order_index where product in (select number from removed))
		select (select count(*) from own), (select count(*) from removed)`, source, pagesPerRemoval).Scan(&pages, &removed)
	if err != nil {
		return 0, fmt.Errorf("remove products: %w", err)
	}
	if removed > 0 {
		c.forgetVersions()
	}
	return pages, nil
}
