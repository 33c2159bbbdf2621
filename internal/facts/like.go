package facts

import (
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Like is the latest like or unlike of one product by one user that one source knows of.
type Like struct {
	Source Source
	At     int64 // Unix nanoseconds
	Liked  bool
}

// beats is the rule: the later event counts, and at equal times the unlike.
func (a Like) beats(b Like) bool { return a.At > b.At || a.At == b.At && b.Liked && !a.Liked }

// Count returns what a like counts for while it is the latest.
func (a Like) Count(product cells.Product) Count {
	return Count{a.At, product, ranking.Counts{Likes: 1}}
}

// Likes are what all sources know of one user and one product.
type Likes []Like

// Latest returns the like or unlike that counts.
func (known Likes) Latest() (latest Like) {
	for _, l := range known {
		if l.beats(latest) {
			latest = l
		}
	}
	return latest
}

// Apply returns the likes with one more. It may change known.
func (known Likes) Apply(added Like, outcome *Outcome) Likes {
	if slices.ContainsFunc(known, func(l Like) bool { return l.At == added.At && l.Liked == added.Liked }) {
		outcome.Duplicates++
	}
	own := slices.IndexFunc(known, func(l Like) bool { return l.Source == added.Source })
	if own < 0 {
		return append(known, added)
	}
	if added.beats(known[own]) {
		known[own] = added
	}
	return known
}

// Forget returns the likes without that of one source. It may change known.
func (known Likes) Forget(source Source) Likes {
	return slices.DeleteFunc(known, func(l Like) bool { return l.Source == source })
}
