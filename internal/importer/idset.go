package importer

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// idSet holds ids as 64-bit hashes, so that a million take 8 MB. Add all, call seal, and then ask.
type idSet []uint64

func (s *idSet) add(id string) { *s = append(*s, xxh3.HashString(id)) }

// seal returns, sealed, the ids that were added more than once.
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

func (s idSet) has(id string) bool {
	_, found := slices.BinarySearch(s, xxh3.HashString(id))
	return found
}
