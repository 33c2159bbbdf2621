package ingest

import (
	"context"
	"sync"

	"github.com/shelfrank/shelfrank/internal/ops"
)

// sharedTrouble is an ops.Trouble that concurrent requests report to.
type sharedTrouble struct {
	mu      sync.Mutex
	trouble ops.Trouble
}

func newSharedTrouble(task string) *sharedTrouble {
	return &sharedTrouble{trouble: ops.Trouble{Task: task}}
}

func (s *sharedTrouble) note(ctx context.Context, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trouble.Note(ctx, err)
}
