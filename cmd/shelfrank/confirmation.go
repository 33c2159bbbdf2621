package main

import (
	"fmt"
	"io"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// confirmation is the --yes flag of a command that removes or moves data. Without it, the command is a preview.
type confirmation struct {
	Yes bool `help:"Make the change. Without this flag the command only shows what it would do, and exits with 2."`
}

func (c confirmation) mode() ledger.Mode { return ledger.Mode(c.Yes) }

// report prints what was done, with a verb in the past such as "Erased". In a preview it prints what would be done, and returns exitUsage.
func (c confirmation) report(out io.Writer, pastVerb, verb, what string) error {
	if c.Yes {
		fmt.Fprintln(out, pastVerb, what+".")
		return nil
	}
	fmt.Fprintf(out, "This would %s %s.\nNothing has changed: add --yes to do it.\n", verb, what)
	return &exitError{status: exitUsage}
}
