package mirror

import (
	"context"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// WithoutCatalog returns the state of a snapshot with an empty catalog. That is quick for a shop of any size,
// and enough to tell which boards are stale. Counts come from the snapshot, never from Read.
func WithoutCatalog(l *ledger.Ledger, snapshot *ledger.Snapshot) *State {
	s := &State{
		Head: snapshot.Head, Definitions: snapshot.Definitions, listed: snapshot.Head.CatalogVersion,
		buckets: bucketStates{}.with(snapshot.Buckets), memory: &memory{ledger: l, catalog: newCatalog(Overall)},
	}
	s.setPublished(snapshot.Published)
	return s
}

// Frozen returns the state of a snapshot with its catalog, which never moves on.
func Frozen(ctx context.Context, l *ledger.Ledger, snapshot *ledger.Snapshot) (*State, error) {
	s := WithoutCatalog(l, snapshot)
	return s, snapshot.Listings(ctx, func(p *ledger.Listing) { s.catalog.set(p) })
}
