package main

import (
	"context"
	"fmt"
	"io"

	"github.com/shelfrank/shelfrank/schedules"
)

// refreshSettings are for commands that change past data.
type refreshSettings struct {
	NoWait            bool `help:"Do not wait until the weekly and monthly boards are rebuilt. That happens within five minutes anyway."`
	namespaceSettings `embed:""`
	temporalSettings  `embed:""`
}

// refresh has the weekly and monthly boards rebuilt after a change, such as "an import", and waits for that.
// The change is already stored, so a refresh that cannot run is only reported.
func (s refreshSettings) refresh(ctx context.Context, out io.Writer, change string) error {
	if s.NoWait {
		return nil
	}
	temporal, err := s.Temporal.Client()
	if err != nil {
		return usageError("%w", err)
	}
	defer temporal.Close()
	outcome, err := schedules.RefreshNow(ctx, temporal, s.Namespace.names(), change)
	if err != nil {
		outcome.Summary = fmt.Sprintf("The change is stored, but the weekly and monthly boards have not followed yet: %v", err)
	}
	_, err = fmt.Fprintln(out, outcome.Summary+".")
	return err
}
