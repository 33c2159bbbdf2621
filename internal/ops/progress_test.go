package ops_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shelfrank/shelfrank/internal/ops"
)

func TestAStallLimitEndsOnlyWorkThatStopsAdvancing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // on a fake clock
		ctx, stop := ops.WithStallLimit(t.Context(), time.Minute)
		defer stop()
		for piece := range 100 {
			if err := ops.Sleep(ctx, 59*time.Second); err != nil {
				t.Fatalf("piece %d: %v", piece, err)
			}
			ops.Progress(ctx)
		}
		if ops.Sleep(ctx, 61*time.Second) == nil || !errors.Is(context.Cause(ctx), ops.ErrStalled) {
			t.Errorf("after a stall, the cause is %v", context.Cause(ctx))
		}
	})
}
