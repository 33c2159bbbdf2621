package ledger

import "context"

// PruneJournalNow prunes the journal as upkeep would in an hour.
func (l *Ledger) PruneJournalNow(ctx context.Context) error { return l.pruneJournal(ctx, 0) }
