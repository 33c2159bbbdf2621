package mirror

import (
	"context"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Outline returns the state of a snapshot with an empty catalog. That is quick for a shop of any size,
// and enough to tell which boards are stale. Counts come from the snapshot, never from Read.
func Outline(snapshot *ledger.Snapshot) *State {
	s := &State{
		Head: snapshot.Head, memory: &memory{catalog: newCatalog(Overall)},
		buckets: map[ledger.Bucket]ledger.BucketState{}, published: map[ranking.Edition]ledger.Publication{},
	}
	for _, b := range snapshot.Buckets {
		s.buckets[b.Bucket] = b
	}
	for _, p := range snapshot.Published {
		s.published[p.Edition] = p
	}
	return s
}

// Frozen returns the Outline of a snapshot with its catalog, which never moves on.
func Frozen(ctx context.Context, snapshot *ledger.Snapshot) (*State, error) {
	s := Outline(snapshot)
	return s, snapshot.Listings(ctx, s.catalog.set)
}
