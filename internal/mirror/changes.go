package mirror

import (
	"slices"
	"sync/atomic"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// changeLog lists the products that have lately changed in one sum or in the catalog, so that a ranking
// which was worked out before can be mended instead of made again. It is guarded by memory.mu.
type changeLog struct {
	id       int64 // tells it from the log of a sum that was loaded again
	products []cells.Product
	dropped  int // how many came before those
}

const changesKept = 16_384

var lastLogID atomic.Int64

func newChangeLog() *changeLog { return &changeLog{id: lastLogID.Add(1)} }

func (log *changeLog) note(p cells.Product) {
	if len(log.products) == 2*changesKept {
		log.products, log.dropped = slices.Delete(log.products, 0, changesKept), log.dropped+changesKept
	}
	log.products = append(log.products, p)
}

// notePacked notes the products of some cells.
func (log *changeLog) notePacked(packed []byte) error {
	if len(packed) > 4*changesKept { // too many to mend a ranking by
		*log = *newChangeLog()
		return nil
	}
	return cells.Unpack(packed, func(p cells.Product, _ ranking.Counts) { log.note(p) })
}

// noteChange notes a product, and those that are or were its parents: their counts and their stock depend on it.
func (c *Catalog) noteChange(p cells.Product, formerParents [2]cells.Product) {
	c.changes.note(p)
	for i, parent := range c.parentsOf(p) {
		if parent != 0 {
			c.changes.note(parent)
		}
		if former := formerParents[i]; former != 0 && former != parent {
			c.changes.note(former)
		}
	}
}

// mark says how far a Ranker's counts and catalog had come.
type mark struct {
	rules  rules
	places []logPlace
}

// rules are what a ranking depends on besides its query and the logs.
type rules struct {
	definitions ledger.Version
	settlement  settlement
	regroupings int
}

type logPlace struct {
	id       int64
	position int
}

func (r *Ranker) mark() mark {
	m := mark{r.rules, make([]logPlace, len(r.logs))}
	for i, log := range r.logs {
		if log != nil {
			m.places[i] = logPlace{log.id, log.dropped + len(log.products)}
		}
	}
	return m
}

// changedSince returns, in order, the products whose entries may have changed since a mark of the same query.
// It reports false if that is not known, or if more than most changes would have to be gone through.
func (r *Ranker) changedSince(m mark, most int) (changed []cells.Product, known bool) {
	if m.rules != r.rules || len(m.places) != len(r.logs) {
		return nil, false
	}
	for i, log := range r.logs {
		if log == nil && m.places[i].id == 0 {
			continue
		}
		if log == nil || log.id != m.places[i].id || m.places[i].position < log.dropped {
			return nil, false
		}
		for _, p := range log.products[m.places[i].position-log.dropped:] {
			if changed = append(changed, p); !r.apart && r.RankedAs(p) != p {
				changed = append(changed, r.RankedAs(p))
			} else if r.apart && log == r.changes { // a variant is hidden and grouped with its parent
				changed = append(changed, r.variants[p]...)
			}
			if len(changed) > most {
				return nil, false
			}
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed), true
}
