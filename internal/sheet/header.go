package sheet

import (
	"slices"
)

// HeaderScore rates a row as a table's header: how many of its cells name a known column, and whether it has all that are needed.
type HeaderScore func(row []string) (recognised int, complete bool)

// headerSearch picks the header among a table's first rows, since a title may stand above it. It takes the
// first complete row, or else the one with the most known columns, then the widest.
type headerSearch struct {
	score      HeaderScore
	header     []string
	recognised int
	complete   bool
}

// consider reports whether row is the best so far.
func (s *headerSearch) consider(row []string) bool {
	recognised, complete := s.score(row)
	better := s.header == nil || complete || recognised > s.recognised || recognised == s.recognised && len(row) > len(s.header)
	if better {
		s.header, s.recognised, s.complete = slices.Clone(row), recognised, complete
	}
	return better
}
