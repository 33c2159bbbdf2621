package main

import (
	"fmt"
	"io"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// confirmation is the --yes of a correction, which is only a preview without it.
type confirmation struct {
	Yes bool `help:"Do it. Without this flag the command only shows what it would do, and exits with 2."`
}

func (c confirmation) mode() ledger.Mode { return ledger.Mode(c.Yes) }

// say prints what was done. For a preview it prints what would be done, and returns the exit status for a missing --yes.
func (c confirmation) say(out io.Writer, done, would, what string) error {
	if c.Yes {
		fmt.Fprintln(out, done, what+".")
		return nil
	}
	fmt.Fprintf(out, "This would %s %s.\nNothing has changed: add --yes to do it.\n", would, what)
	return &exitError{status: exitUsage}
}

// viewsAndSignals spells "3 views", or "3 views, 2 further signals" if there are carts or the like.
func viewsAndSignals(removed ledger.Removed) string {
	if removed.Signals == 0 {
		return counted(removed.Views, "view")
	}
	return counted(removed.Views, "view") + ", " + counted(removed.Signals, "further signal")
}
