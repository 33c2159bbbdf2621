package publish

import (
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// storedCounts are the counts of some products as they are stored: packed, for each series of signals.
type storedCounts struct {
	core    []byte
	further map[ranking.SignalNumber][]byte
}

func packLines(f ranking.Formula, lines []Line) storedCounts {
	stored := storedCounts{further: map[ranking.SignalNumber][]byte{}}
	list := make([]cells.Cell, len(lines))
	for i, term := range f.Terms {
		for j, line := range lines {
			list[j] = cells.Cell{Product: line.Product, Counts: line.Counts[i]}
		}
		if packed := cells.Pack(list); term.Signal == ranking.CoreSignals {
			stored.core = packed
		} else if len(packed) > 0 {
			stored.further[term.Signal] = packed
		}
	}
	return stored
}

// of returns the packed cells of a term.
func (s storedCounts) of(term ranking.Term) []byte {
	if term.Signal == ranking.CoreSignals {
		return s.core
	}
	return s.further[term.Signal]
}
