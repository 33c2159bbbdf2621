package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Head is where the ledger stands.
type Head struct {
	Version         Version
	CatalogVersion  Version // of the last change to a catalog field or a block
	FamiliesVersion Version // of the last time that a known product changed its parent
	WeightsVersion  Version
	Weights         ranking.Weights
	BoardsRevision  int64 // rises with every publication
}

// Time returns when the version was made.
func (v Version) Time() time.Time { return time.UnixMicro(int64(v)) }

// Head reads the head.
func (l *Ledger) Head(ctx context.Context) (Head, error) { return readHead(ctx, l.pool) }

func readHead(ctx context.Context, db querier) (Head, error) {
	rows, _ := db.Query(ctx, `select version, catalog_version, families_version, weights_version, weights, revision from ledger_head, boards_revision`)
	head, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[Head])
	if err != nil {
		return head, fmt.Errorf("read ledger head: %w", err)
	}
	return head, nil
}

// BucketState is when a bucket last changed, and whether anything is counted in it.
type BucketState struct {
	Bucket
	Version Version
	HasData bool
}

// Listing is what boards need to know of a product.
type Listing struct {
	Number     cells.Product
	ID         string
	Version    Version
	Parent     cells.Product
	Listable   bool
	Brand      string
	Categories string // one on a line
}

// News is what has changed since some head, from one snapshot.
type News struct {
	Head Head
	// Afresh is set when the ledger does not know that head. The news then hold everything.
	Afresh    bool
	Buckets   []BucketState
	Published []Publication // all of them; nil unless Afresh or BoardsRevision has changed
}

// Follow returns the news since a head. The changed products, of which there may be millions,
// go one by one to the function that listings returns.
func (l *Ledger) Follow(ctx context.Context, since Head, listings func(afresh bool) func(*Listing)) (news News, err error) {
	snapshot := pgx.TxOptions{BeginQuery: `begin isolation level repeatable read read only; set local idle_in_transaction_session_timeout = '30s'; set local jit = off`}
	err = pgx.BeginTxFunc(ctx, l.pool, snapshot, func(tx pgx.Tx) (err error) {
		if news.Head, err = readHead(ctx, tx); err != nil {
			return err
		}
		if err := tx.QueryRow(ctx, `select not exists (select from ledger_versions where version = $1)`, since.Version).Scan(&news.Afresh); err != nil {
			return err
		}
		if news.Afresh {
			since = Head{BoardsRevision: -1}
		}

		rows, _ := tx.Query(ctx, `select grain, slot, version, (signals, units) <> (0, 0) from buckets where version > $1`, since.Version)
		if news.Buckets, err = pgx.CollectRows(rows, pgx.RowToStructByPos[BucketState]); err != nil {
			return err
		}
		if news.Head.BoardsRevision != since.BoardsRevision {
			if news.Published, err = readPublications(ctx, tx); err != nil {
				return err
			}
		}

		// A follower's changes are few however stale the statistics are, and must come from the index.
		if !news.Afresh {
			if _, err := tx.Exec(ctx, `set local enable_seqscan = off`); err != nil {
				return err
			}
		}
		var (
			p              Listing
			number, parent int32
			version        int64
		)
		visit := listings(news.Afresh)
		rows, _ = tx.Query(ctx, `
			select number, id, version, coalesce(parent, 0), listable, coalesce(brand, ''), array_to_string(categories, E'\n')
			from products where version > $1`, since.Version)
		_, err = pgx.ForEachRow(rows, []any{&number, &p.ID, &version, &parent, &p.Listable, &p.Brand, &p.Categories}, func() error {
			p.Number, p.Parent, p.Version = cells.Product(number), cells.Product(parent), Version(version)
			visit(&p)
			return nil
		})
		return err
	})
	if err != nil {
		return news, fmt.Errorf("follow ledger: %w", err)
	}
	return news, nil
}
