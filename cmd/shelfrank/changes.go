package main

import (
	"os/user"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// actor names who is at the command line, for the record of changes.
func actor() string {
	if account, err := user.Current(); err == nil {
		return "command line, as " + account.Username
	}
	return "command line"
}

// changesShown is how many of their last changes the weights and the lists are shown with.
const changesShown = 20

// printChanges adds the changes, if there are any, below a table. The heading is that of the last column.
func printChanges(t table, changes []ledger.Change, zone *time.Location, heading string) {
	if len(changes) == 0 {
		return
	}
	t.line("")
	t.row("CHANGED", "BY", heading)
	for _, change := range changes {
		t.row(shopClock(change.At, zone), change.Actor, change.Subject)
	}
}
