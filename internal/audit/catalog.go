package audit

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

// checkCatalog checks each product's columns against its facts, its variants and the record of blocks.
func (in inspection) checkCatalog(ctx context.Context) error {
	var lost int64
	if err := in.snapshot.QueryRow(ctx, `
		select coalesce(sum(bit_count(bits) - (
			select count(*) from products where number between page * 8192 and page * 8192 + 8191 and get_bit(bits, number % 8192) = 1)), 0)
		from (select page, bit_or(bits) as bits from named_products group by page) named`).Scan(&lost); err != nil {
		return fmt.Errorf("count products: %w", err)
	}
	if lost != 0 {
		in.differs("products", "catalog", 0, "rows that are gone: %d", lost)
	}
	damaged, err := in.checkProductColumns(ctx)
	if err != nil {
		return fmt.Errorf("check catalog fields: %w", err)
	}

	var (
		number  cells.Product
		blocked bool
	)
	rows, _ := in.snapshot.Query(ctx, ledger.WrongBlocks)
	wrongBlocks, err := pgx.ForEachRow(rows, []any{&number, &blocked}, func() error {
		in.differs("products", "catalog", number, "blocked %t, should be %t", blocked, !blocked)
		return nil
	})
	if err != nil {
		return fmt.Errorf("check blocks: %w", err)
	}
	wrongFamilies, err := in.checkFamilies(ctx)
	if err != nil {
		return fmt.Errorf("check families: %w", err)
	}
	if !in.mend || len(damaged) == 0 && wrongBlocks.RowsAffected() == 0 && !wrongFamilies {
		return nil
	}
	return cmp.Or(in.Ledger.RewriteProducts(ctx, damaged), in.Ledger.RewriteBlocks(ctx), in.Ledger.RewriteFamilies(ctx))
}

// checkFamilies checks what follows from the parents, and reports whether anything is wrong.
func (in inspection) checkFamilies(ctx context.Context) (wrong bool, err error) {
	var upgrading bool
	if err := in.snapshot.QueryRow(ctx, `select exists (select from family_recounts where product is null)`).Scan(&upgrading); err != nil || upgrading {
		return false, err // checkOrders reports the upgrade as waiting
	}
	var (
		parents, tops  = facts.Parents{}, map[cells.Product]cells.Product{}
		p, parent, top cells.Product
		columns        string
	)
	rows, _ := in.snapshot.Query(ctx, `select number, coalesce(parent, 0), coalesce(top_parent, 0) from products where parent is not null or top_parent is not null`)
	if _, err := pgx.ForEachRow(rows, []any{&p, &parent, &top}, func() error { parents[p], tops[p] = parent, top; return nil }); err != nil {
		return false, err
	}
	for p, top := range tops {
		if want := parents.Top(p); top != want {
			wrong = true
			in.differs("products", "catalog", p, "top parent %q, should be %q", in.products.ID(top), in.products.ID(want))
		}
	}
	rows, _ = in.snapshot.Query(ctx, ledger.WrongFamilyColumns)
	_, err = pgx.ForEachRow(rows, []any{&p, &columns}, func() error {
		wrong = true
		in.differs("products", "catalog", p, "%s", columns)
		return nil
	})
	return wrong, err
}

// checkProductColumns returns the ids of the products whose columns do not follow from their facts.
func (in inspection) checkProductColumns(ctx context.Context) (damaged []string, err error) {
	var (
		number  cells.Product
		id      string
		stored  pgtype.DriverBytes
		got     ledger.CatalogRow
		names   []string
		columns string
	)
	scans := []any{(*int32)(&number), &id, &stored}
	for i, column := range ledger.CatalogColumns {
		names, columns, scans = append(names, column.Name), columns+", coalesce("+column.Read+", '')", append(scans, &got[i])
	}
	rows, _ := in.snapshot.Query(ctx, `select coalesce(p.number, 0), id, f.facts`+columns+` from products p full join catalog_facts f using (id)`)
	_, err = pgx.ForEachRow(rows, scans, func() error {
		product, unreadable := facts.DecodeProduct(stored)
		switch want := ledger.CatalogRowOf(id, product); {
		case number == 0:
			in.differs("products", "catalog", 0, "the row of %q is gone", id)
		case unreadable != nil:
			in.differs("catalog_facts", "catalog", number, "cannot be read")
		case got != want:
			in.differs("products", "catalog", number, "%s", describeFields(names, quoted(got), quoted(want)))
			damaged = append(damaged, id)
		}
		return nil
	})
	return damaged, err
}

func quoted(row ledger.CatalogRow) []string {
	for i, text := range row {
		row[i] = strconv.Quote(text)
	}
	return row[:]
}
