package ops

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// memoryGoal leaves room for the program's own pages within 512 MB.
	memoryGoal = 400 << 20
	// leastGarbage keeps a small shop, whose heap is small, from collecting every few thousand requests.
	leastGarbage = 100 << 20
)

// SpareMemory tunes the garbage collector until ctx ends, unless GOMEMLIMIT is set. Below memoryGoal it spends memory
// to save time. A fixed limit would have a shop that outgrows it do little but collect, so the limit rises with what is in use.
func SpareMemory(ctx context.Context) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for {
		metrics.Read(samples)
		live, stacks := int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64())
		debug.SetMemoryLimit(max(memoryGoal, live*5/4+stacks))
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(max(300, int(100*leastGarbage/max(live, 4<<20))))
		}
		if Sleep(ctx, 250*time.Millisecond) != nil {
			return
		}
	}
}
