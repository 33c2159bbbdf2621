package mirror

import (
	"context"
	"iter"
	"maps"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// State is the ledger at one head. It never changes, though the catalog and
// the sums that are read through it may have moved on to a later head.
type State struct {
	ledger.Head
	// Sequence rises with every new state of a mirror.
	Sequence int64

	buckets   map[ledger.Bucket]ledger.BucketState
	published map[ranking.Edition]ledger.Publication
	*memory
}

// Activity says when the buckets of a window last changed, and how many of them have data.
func (s *State) Activity(w ledger.Window) (changed ledger.Version, withData int) {
	step := int64(1)
	if w.Grain == ledger.Hours {
		step = 15 * 60 // every zone's hours start on a quarter
	}
	for slot := w.First; slot <= w.Last && w.Grain != ""; slot += step {
		b := s.buckets[ledger.Bucket{Grain: w.Grain, Slot: slot}]
		changed = max(changed, b.Version)
		if b.HasData {
			withData++
		}
	}
	return changed, withData
}

// DaysWithData yields the days in which anything is counted, in no order.
func (s *State) DaysWithData() iter.Seq[ranking.Day] {
	return func(yield func(ranking.Day) bool) {
		for _, b := range s.buckets {
			if b.Grain == ledger.Days && b.HasData && !yield(ranking.Day(b.Slot)) {
				return
			}
		}
	}
}

// Publication describes an edition, if it has been published.
func (s *State) Publication(e ranking.Edition) (ledger.Publication, bool) {
	p, found := s.published[e]
	return p, found
}

// Publications yields every published edition, in no order.
func (s *State) Publications() iter.Seq[ledger.Publication] { return maps.Values(s.published) }

// Newest returns the period's latest published edition that has data, or the latest of all if none has.
// The nightly builds publish empty boards too, and those must not hide a shop's older history.
func (s *State) Newest(period ranking.Period) (newest ledger.Publication, found bool) {
	for edition, p := range s.published {
		hasData, newestHasData := p.WindowDays > 0, newest.WindowDays > 0
		if edition.Period == period && (hasData && !newestHasData || hasData == newestHasData && edition.Last > newest.Edition.Last) {
			newest, found = p, true
		}
	}
	return newest, found
}

// Regrouped reports whether the weights or a product's parent have changed since p was built.
func (s *State) Regrouped(p ledger.Publication) bool {
	return max(s.WeightsVersion, s.FamiliesVersion) > p.Version
}

// Stale reports whether building p again could give another board.
func (s *State) Stale(p ledger.Publication) bool {
	changed, _ := s.Activity(ledger.DayWindow(p.Edition.Span()))
	return changed > p.Version || s.Regrouped(p)
}

// Knows reports whether v belongs to this ledger's history, and not to one that a restore ended.
func (s *State) Knows(ctx context.Context, v ledger.Version) (bool, error) {
	if v == s.Version {
		return true, nil
	}
	return s.known.Get(ctx, v, 0, func(ctx context.Context) (bool, error) { return s.ledger.Knows(ctx, v) })
}
