package audit

import (
	"context"
	"fmt"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

// catalog checks each product's columns against its facts, its variants and the record of blocks.
func (in inspection) catalog(ctx context.Context) error {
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
	damaged, err := in.productColumns(ctx)
	if err != nil {
		return fmt.Errorf("check catalog fields: %w", err)
	}

	var (
		number    cells.Product
		got, want = make([]bool, 2), make([]bool, 2)
	)
	rows, _ := in.snapshot.Query(ctx, ledger.WrongFlags)
	found, err := pgx.ForEachRow(rows, []any{&number, &got[0], &want[0], &got[1], &want[1]}, func() error {
		in.differs("products", "catalog", number, "%s", describeFields([]string{"sold_out", "blocked"}, got, want))
		return nil
	})
	if err != nil {
		return fmt.Errorf("check catalog flags: %w", err)
	}
	if !in.mend || len(damaged) == 0 && found.RowsAffected() == 0 {
		return nil
	}
	if err := in.Ledger.RewriteProducts(ctx, damaged); err != nil {
		return err
	}
	return in.Ledger.RewriteFlags(ctx) // also since a wrong parent may have been given a wrong stock
}

// productColumns returns the ids of the products whose columns do not follow from their facts.
func (in inspection) productColumns(ctx context.Context) (damaged []string, err error) {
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
