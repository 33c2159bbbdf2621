package ops

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// memoryGoal leaves room for the program's own pages within 512 MB.
const memoryGoal = 400 << 20

// SpareMemory keeps garbage from doubling a large heap, until ctx ends or unless GOMEMLIMIT is set.
// A fixed limit would have a shop that outgrows it do little but collect, so the limit rises with what is in use.
func SpareMemory(ctx context.Context) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(300) // below the limit there is memory to spare
	}
	inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for {
		metrics.Read(inUse)
		debug.SetMemoryLimit(max(memoryGoal, int64(inUse[0].Value.Uint64()*5/4+inUse[1].Value.Uint64())))
		if Sleep(ctx, 250*time.Millisecond) != nil {
			return
		}
	}
}
