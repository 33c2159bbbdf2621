package mirror

import "time"

// staleAfter is how long the ledger may go unchecked before answers say how old they are.
const staleAfter = 3 * time.Second

// Staleness returns how long the ledger has been out of reach, or 0. The mirror must have a state.
func (m *Mirror) Staleness() time.Duration {
	if unchecked := time.Since(m.Checked()); unchecked >= staleAfter {
		return unchecked
	}
	return 0
}
