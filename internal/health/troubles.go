package health

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
)

const (
	shareTask  = "share troubles"
	sharePause = 2 * time.Second
	// maxErrorLength keeps a status readable. The log has the whole text.
	maxErrorLength = 1000
)

// ShareTroubles stores this process's failing tasks in PostgreSQL, where every Checker finds them,
// and removes them when ctx ends. A process without any writes nothing.
func ShareTroubles(ctx context.Context, l *ledger.Ledger, role string) {
	process, mayHaveRows := rand.Text(), false
	store := func(ctx context.Context, troubles []ledger.Trouble) error {
		if len(troubles) == 0 && !mayHaveRows {
			return nil
		}
		ctx, cancel := context.WithTimeout(ctx, DefaultTimeout)
		defer cancel()
		err := l.SetTroubles(ctx, process, troubles)
		mayHaveRows = len(troubles) > 0 || err != nil
		return err
	}
	ops.Repeat(ctx, shareTask, sharePause, func(ctx context.Context) error { return store(ctx, ownTroubles(role)) })
	if err := store(context.WithoutCancel(ctx), nil); err != nil {
		slog.WarnContext(ctx, "status will show this process's troubles for a few more seconds", "error", err)
	}
}

func ownTroubles(role string) (troubles []ledger.Trouble) {
	host, _ := os.Hostname()
	for _, f := range ops.Failures() {
		if f.Task != shareTask { // if its failure can be stored, it is over
			troubles = append(troubles, ledger.Trouble{
				Role: role, Host: cmp.Or(host, "unknown host"), Task: f.Task, Error: oneLine(f.Error), Since: f.Since, Unhealthy: f.Unhealthy,
			})
		}
	}
	return troubles
}

var lineBreaks = strings.NewReplacer("\n", "; ", "\x00", "")

// oneLine makes any error's text fit for a text column and a table's row.
func oneLine(text string) string {
	if len(text) > maxErrorLength {
		text = text[:maxErrorLength] + "..."
	}
	return lineBreaks.Replace(strings.ToValidUTF8(text, "?"))
}

func addTroubleProblems(p *problems, troubles []ledger.Trouble) {
	for _, t := range troubles {
		p.addIf(t.Unhealthy, "the task %q of the %s on %s has been failing since %s: %s", t.Task, t.Role, t.Host, t.Since.UTC().Format(time.RFC3339), t.Error)
	}
}
