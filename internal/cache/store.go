package cache

import "github.com/maypok86/otter/v2"

// store is otter behind plain types. Go compiles a generic type again for every key type in every
// package that can reach it, and for otter that takes seconds each time.
type store interface {
	GetIfPresent(hash uint64) (weighed, bool)
	Set(hash uint64, value weighed) (weighed, bool)
	InvalidateAll()
}

type weighed interface{ weight() uint32 }

//go:noinline
func newStore(maxWeight uint64) store {
	return otter.Must(&otter.Options[uint64, weighed]{
		MaximumWeight: maxWeight,
		Weigher:       func(_ uint64, value weighed) uint32 { return value.weight() },
	})
}
