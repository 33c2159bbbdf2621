package ops

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrStalled is the cause of a context that WithStallLimit has cancelled.
var ErrStalled = errors.New("no progress")

type progressKey struct{}

// WithStallLimit returns a context that is cancelled once limit passes without a call of Progress.
// Unlike a timeout, it lets work take as long as it needs while it advances.
func WithStallLimit(ctx context.Context, limit time.Duration) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() { cancel(fmt.Errorf("%w for %s", ErrStalled, limit)) })
	return context.WithValue(ctx, progressKey{}, func() { timer.Reset(limit) }), func() { timer.Stop(); cancel(nil) }
}

// Progress says that a piece of long work is done. It does nothing in a context without a stall limit.
func Progress(ctx context.Context) {
	if reset, limited := ctx.Value(progressKey{}).(func()); limited {
		reset()
	}
}
