package main

import (
	"context"
	"fmt"
	"io"

	"github.com/shelfrank/shelfrank/schedules"
)

// refreshSettings are for commands that change past data.
type refreshSettings struct {
	NoWait            bool `help:"Do not wait for the weekly and monthly boards. They follow within five minutes."`
	namespaceSettings `embed:""`
	temporalSettings  `embed:""`
}

// refresh waits for the weekly and monthly boards to follow what was done, such as "an import".
// What was done is stored either way, so a refresh that cannot run is reported and is no failure.
func (s refreshSettings) refresh(ctx context.Context, out io.Writer, done string) error {
	if s.NoWait {
		return nil
	}
	temporal, err := s.Temporal.Client()
	if err != nil {
		return usageError("%w", err)
	}
	defer temporal.Close()
	outcome, err := schedules.RefreshNow(ctx, temporal, s.Namespace.names(), done)
	if err != nil {
		outcome.Summary = fmt.Sprintf("The change is stored, but the weekly and monthly boards have not followed yet: %v", err)
	}
	_, err = fmt.Fprintln(out, outcome.Summary+".")
	return err
}
