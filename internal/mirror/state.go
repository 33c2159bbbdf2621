package mirror

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// State is the ledger at one head. It never changes, though the catalog and
// the sums that are read through it may have moved on to a later head.
type State struct {
	ledger.Head
	*ledger.Definitions
	// Sequence rises with every new state of a mirror.
	Sequence int64

	// The versions of the last change to the catalog that can show in a ranking, and of the last that can only in a segment's.
	listed, listedInSegments ledger.Version

	buckets   bucketStates
	published map[ranking.Edition]ledger.Publication
	pinned    map[sumKey]*sum // see Pinned
	*memory
}

func (s *State) updateCatalog(changed []ledger.Listing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range changed {
		p := changed[i].Number
		wasKnown, formerParents := s.catalog.ID(p) != "", s.catalog.parentsOf(p)
		changesBoards, changesSegments := s.catalog.set(&changed[i])
		if changesBoards || changesSegments || !wasKnown {
			s.catalog.noteChange(p, formerParents)
		}
		if changesBoards {
			s.listed = max(s.listed, changed[i].Version)
		}
		if changesSegments {
			s.listedInSegments = max(s.listedInSegments, changed[i].Version)
		}
	}
	s.catalog.groups.tidy()
}

// Formula returns that of a board by score, under the shop's weights.
func (s *State) Formula(when ranking.Timeframe, segment ranking.Filter) ranking.Formula {
	return ranking.NewFormula(when, ranking.ByScore, segment, s.Signals, s.Weights)
}

// changed returns when the counts of some series in a window last changed.
func (s *State) changed(series []ranking.Series, w ranking.Window) (changed ledger.Version) {
	for _, one := range series {
		s.buckets.each(one, w, func(_ int64, version ledger.Version, _ bool) { changed = max(changed, version) })
	}
	return changed
}

// Changed returns when the counts of f's terms last changed, or 0 if there have never been any.
func (s *State) Changed(f ranking.Formula) (changed ledger.Version) {
	for _, term := range f.Terms {
		changed = max(changed, s.changed(s.Series(f.Segment, term.Signal), term.Window))
	}
	return changed
}

// Stamp returns the version of the last change that can show in the ranking that f gives.
func (s *State) Stamp(f ranking.Formula) ledger.Version {
	if f.Segment != "" {
		return max(s.Changed(f), s.listed, s.listedInSegments, s.DefinitionsVersion)
	}
	return max(s.Changed(f), s.listed, s.WeightsVersion)
}

// DaysWithData counts the days of a timeframe in which a segment has anything counted. Hours make one day at most.
func (s *State) DaysWithData(when ranking.Timeframe, segment ranking.Filter) int {
	own, _ := when.Windows()
	found := map[int64]struct{}{}
	for _, series := range s.Series(segment, s.Signals.Numbers()...) {
		s.buckets.each(series, own, func(index int64, _ ledger.Version, hasData bool) {
			if hasData {
				found[index] = struct{}{}
			}
		})
	}
	if own.Grain == ranking.Hours {
		return min(len(found), 1)
	}
	return len(found)
}

// Days returns, in order, the days in which the whole shop has anything counted.
func (s *State) Days() []ranking.Day {
	var days []ranking.Day
	for key, c := range s.buckets {
		for i := 0; !key.hours && key.series.Combination() == ranking.WholeShop && s.Counts(key.series) && i < chunkLength; i++ {
			if c[i].hasData {
				days = append(days, ranking.Day(key.number*chunkLength)+ranking.Day(i))
			}
		}
	}
	slices.Sort(days)
	return slices.Compact(days)
}

func (s *State) setPublished(all []ledger.Publication) {
	s.published = map[ranking.Edition]ledger.Publication{}
	for _, p := range all {
		s.published[p.Edition] = p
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

// RulesChanged reports whether the weights or a product's parent have changed since a version.
func (s *State) RulesChanged(since ledger.Version) bool {
	return max(s.WeightsVersion, s.ParentsVersion) > since
}

// CountsChanged reports whether anything was counted in p's days since it was built.
func (s *State) CountsChanged(p ledger.Publication) bool {
	return s.changed(s.WholeShop(), p.Edition.Span().Window()) > p.Version
}

// Stale reports whether building p again could give another board.
func (s *State) Stale(p ledger.Publication) bool {
	return s.CountsChanged(p) || s.RulesChanged(p.Version)
}

// Knows reports whether v belongs to this ledger's history, and not to one that a restore ended.
func (s *State) Knows(ctx context.Context, v ledger.Version) (bool, error) {
	if v == s.Version {
		return true, nil
	}
	return s.known.Get(ctx, v, 0, func(ctx context.Context) (bool, error) { return s.ledger.Knows(ctx, v) })
}
