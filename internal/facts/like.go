package facts

import (
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Like is the latest like or unlike of one product by one user that one source knows of.
type Like struct {
	Source      Source
	At          int64 // Unix nanoseconds
	Liked       bool
	Combination ranking.Combination
}

// beats reports whether a counts in place of b: the later event counts, and at equal times the unlike.
func (a Like) beats(b Like, segments *ranking.Segments) bool {
	switch {
	case a.At != b.At:
		return a.At > b.At
	case a.Liked != b.Liked:
		return b.Liked
	}
	return segments.Compare(a.Combination, b.Combination) < 0
}

// Likes are what all sources know of one user and one product.
type Likes []Like

// Count returns what the likes count for, if anything.
func (known Likes) Count(product cells.Product, segments *ranking.Segments) (_ Count, liked bool) {
	var latest Like
	for _, l := range known {
		if l.beats(latest, segments) {
			latest = l
		}
	}
	return Count{latest.At, ranking.SeriesOf(ranking.CoreSignals, latest.Combination), product, ranking.Counts{Likes: 1}}, latest.Liked
}

// Apply returns the likes with one more. It may change known.
func (known Likes) Apply(added Like, segments *ranking.Segments, outcome *Outcome) Likes {
	if slices.ContainsFunc(known, func(l Like) bool { return l.At == added.At && l.Liked == added.Liked }) {
		outcome.Duplicates++
	}
	own := slices.IndexFunc(known, func(l Like) bool { return l.Source == added.Source })
	if own < 0 {
		return append(known, added)
	}
	if added.beats(known[own], segments) {
		known[own] = added
	}
	return known
}

// Forget returns the likes without that of one source. It may change known.
func (known Likes) Forget(source Source) Likes {
	return slices.DeleteFunc(known, func(l Like) bool { return l.Source == source })
}
