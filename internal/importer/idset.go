package importer

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// idSet holds ids as 64-bit hashes, so that a million take 8 MB. Add all, call seal, and then ask.
type idSet []uint64

func (s *idSet) add(id string) { *s = append(*s, xxh3.HashString(id)) }

// seal sorts the set. It returns the ids that were added more than once, as a sealed set.
func (s *idSet) seal() (repeated idSet) {
	slices.Sort(*s)
	for i := 1; i < len(*s); i++ {
		if (*s)[i] == (*s)[i-1] {
			repeated = append(repeated, (*s)[i])
		}
	}
	*s = slices.Compact(*s)
	return slices.Compact(repeated)
}

func (s idSet) has(id string) bool { return s.hasHash(xxh3.HashString(id)) }

func (s idSet) overlaps(other idSet) bool { return slices.ContainsFunc(s, other.hasHash) }

func (s idSet) hasHash(hash uint64) bool {
	_, found := slices.BinarySearch(s, hash)
	return found
}
