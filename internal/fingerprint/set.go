package fingerprint

import "math/bits"

// Set holds prints in 20 to 25 bytes each, where a map would take up to 40. The zero Set is empty.
// Each page is a table of its own, so growing never needs room for a second copy of the whole.
type Set struct {
	pages  [PageCount]table
	warmed uint64 // keeps the compiler from dropping what Warm reads
}

// table is open-addressed. Prints are random already, so they are not hashed again.
type table struct {
	slots []Print
	count int
}

// Has reports whether p is in the set.
func (s *Set) Has(p Print) bool {
	t := &s.pages[p.Page()]
	return t.count > 0 && *t.slot(p) == p
}

// Warm reads the place of p, so that it is in the processor's cache for Has or Add.
func (s *Set) Warm(p Print) {
	if t := &s.pages[p.Page()]; t.count > 0 {
		s.warmed += t.slots[t.home(p)][0]
	}
}

// Add adds p, which must not be zero, and reports whether it is new.
func (s *Set) Add(p Print) bool {
	t := &s.pages[p.Page()]
	if t.count >= len(t.slots)*4/5 {
		t.grow()
	}
	slot := t.slot(p)
	if *slot == p {
		return false
	}
	*slot = p
	t.count++
	return true
}

func (t *table) home(p Print) uint64 {
	at, _ := bits.Mul64(p[1], uint64(len(t.slots)))
	return at
}

// slot returns where p is, or else the empty slot where it belongs.
func (t *table) slot(p Print) *Print {
	at := t.home(p)
	for t.slots[at] != p && t.slots[at] != (Print{}) {
		at++
		if at == uint64(len(t.slots)) {
			at = 0
		}
	}
	return &t.slots[at]
}

func (t *table) grow() {
	old := t.slots
	// A small table doubles, since its room matters less than the time to fill it.
	t.slots = make([]Print, len(old)+max(4, min(len(old), 2048), len(old)/4))
	for _, p := range old {
		if p != (Print{}) {
			*t.slot(p) = p
		}
	}
}
