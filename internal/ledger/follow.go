package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Head is where the ledger stands.
type Head struct {
	Version            Version
	CatalogVersion     Version // of the last change to a catalog field or a block
	ParentsVersion     Version // of the last time that a known product changed its parent
	WeightsVersion     Version
	DefinitionsVersion Version
	BoardsRevision     int64 // rises with every publication
	schema             int
	currency           string
}

// Time returns when the version was made.
func (v Version) Time() time.Time { return time.UnixMicro(int64(v)) }

const headQuery = `
	select version, catalog_version, parents_version, weights_version, definitions_version, coalesce(currency, ''), revision, ` + postgres.SchemaQuery

func (h *Head) fields() []any {
	return []any{&h.Version, &h.CatalogVersion, &h.ParentsVersion, &h.WeightsVersion, &h.DefinitionsVersion, &h.currency, &h.BoardsRevision, &h.schema}
}

// Head reads the head. It fails if the database is of another release.
func (l *Ledger) Head(ctx context.Context) (Head, error) { return readHead(ctx, l.pool) }

func readHead(ctx context.Context, db Querier) (head Head, err error) {
	if err := db.QueryRow(ctx, headQuery+` from ledger_head, boards_revision`).Scan(head.fields()...); err != nil {
		return head, fmt.Errorf("read ledger head: %w", err)
	}
	return head, postgres.CheckSchema(head.schema)
}

// BucketState is when a bucket last changed, and whether anything is counted in it.
type BucketState struct {
	ranking.Bucket
	Version Version
	HasData bool
}

// Listing is what boards need to know of a product.
type Listing struct {
	Number       cells.Product
	ID           string
	Version      Version
	Parent       cells.Product // the top one
	MiddleParent cells.Product // the one that the catalog names, if that is not the top one
	IsParent     bool
	Flags        ListingFlags
	Launched     ranking.Day // 0 if the catalog does not say
	Brand        string
	Categories   string // one on a line
	Availability []SegmentAvailability
}

// ListingFlags say why a product is not listed in the whole shop. One that has none is.
type ListingFlags uint8

// The flags.
const (
	IsHidden ListingFlags = 1 << iota
	IsOutOfStock
	IsBlocked
	HasNoVariantInStock
)

// News is what has changed since some head, from one snapshot.
type News struct {
	Head        Head
	Definitions *Definitions
	// Afresh is set when the ledger does not know that head. The news then hold everything.
	Afresh    bool
	Buckets   []BucketState
	Published []Publication // all of them; nil unless Afresh or BoardsRevision has changed
}

// Follow returns the news since a head. The changed products, of which there may be millions,
// go one by one to the function that listings returns.
func (l *Ledger) Follow(ctx context.Context, since Head, listings func(afresh bool) func(*Listing)) (news News, err error) {
	err = pgx.BeginTxFunc(ctx, l.pool, snapshotTx("30s"), func(tx pgx.Tx) (err error) {
		if news, err = l.readNews(ctx, tx, since); err != nil {
			return err
		}
		if news.Afresh {
			since = Head{}
		}
		return l.readListings(ctx, tx, since.Version, listings(news.Afresh))
	})
	if err != nil {
		return news, fmt.Errorf("follow ledger: %w", err)
	}
	return news, nil
}

// snapshotTx ends a transaction whose process has been idle for a time.
func snapshotTx(idle string) pgx.TxOptions {
	return pgx.TxOptions{BeginQuery: `begin isolation level repeatable read read only; set local jit = off; set local idle_in_transaction_session_timeout = '` + idle + `'`}
}

func (l *Ledger) readNews(ctx context.Context, tx pgx.Tx, since Head) (news News, err error) {
	if news.Head, err = readHead(ctx, tx); err != nil {
		return news, err
	}
	if news.Definitions, err = l.definitionsAt(ctx, tx, news.Head); err != nil {
		return news, err
	}
	if err := tx.QueryRow(ctx, `select not exists (select from ledger_versions where version = $1)`, since.Version).Scan(&news.Afresh); err != nil {
		return news, err
	}
	if news.Afresh || news.Head.BoardsRevision != since.BoardsRevision {
		if news.Published, err = readPublications(ctx, tx); err != nil {
			return news, err
		}
	}

	query, args := `select series, grain, slot, version, (signals, units) <> (0, 0) from buckets`, []any{}
	if !news.Afresh {
		// A follower's changes are few however stale the statistics are, and must come from the indexes.
		if _, err := tx.Exec(ctx, `set local enable_seqscan = off; set local enable_mergejoin = off; set local enable_hashjoin = off`); err != nil {
			return news, err
		}
		query, args = `
			select b.* from (select distinct series, grain, slot from journal where version > $1) j,
			lateral (`+query+` where (series, grain, slot) = (j.series, j.grain, j.slot) offset 0) b`, []any{since.Version}
	}
	rows, _ := tx.Query(ctx, query, args...)
	news.Buckets, err = pgx.CollectRows(rows, pgx.RowToStructByPos[BucketState])
	return news, err
}

// readListings visits the products that changed after a version.
func (l *Ledger) readListings(ctx context.Context, db Querier, after Version, visit func(*Listing)) error {
	var (
		p        Listing
		flags    int32
		launched pgtype.Timestamptz
	)
	rows, _ := db.Query(ctx, `
		select number, id, version, coalesce(top_parent, 0), case when parent <> top_parent then parent else 0 end,
		       is_parent, hidden::int + 2 * (not in_stock)::int + 4 * blocked::int + 8 * sold_out::int,
		       coalesce(brand, family_brand, ''), array_to_string(coalesce(family_categories, categories), E'\n'), availability, launched_at
		from products where version > $1`, after)
	scans := []any{
		(*int32)(&p.Number), &p.ID, (*int64)(&p.Version), (*int32)(&p.Parent), (*int32)(&p.MiddleParent),
		&p.IsParent, &flags, &p.Brand, &p.Categories, &p.Availability, &launched,
	}
	_, err := pgx.ForEachRow(rows, scans, func() error {
		p.Flags, p.Launched = ListingFlags(flags), 0
		if launched.Valid {
			p.Launched = max(l.Calendar.Day(launched.Time), 1)
		}
		visit(&p)
		return nil
	})
	if err != nil {
		return fmt.Errorf("read products: %w", err)
	}
	return nil
}
