package rooms

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/internal/ops"
)

var fullTrouble = ops.Trouble{Task: "open streams", ForgetAfter: time.Minute, Severity: ops.Advice}

// streamCount counts a replica's open streams. The empty address stands for all callers with a key.
type streamCount struct {
	mu        sync.Mutex
	total     int
	byAddress map[string]int
}

func (c *streamCount) open(ctx context.Context, address string, limits Settings) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if address != "" && c.byAddress[address] >= limits.StreamsPerAddress {
		return tooMany("too many open streams from this address; poll the ticket instead", 5*time.Second)
	}
	if c.total >= limits.MaxStreams {
		fullTrouble.Note(ctx, fmt.Errorf("all %d streams are in use, so further buyers poll; raise SHELFRANK_ROOM_MAX_STREAMS or add a replica", c.total))
		return reply.Unavailable("this replica holds all the streams it can; poll the ticket instead")
	}
	c.total++
	c.byAddress[address]++
	return nil
}

func (c *streamCount) close(address string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total--
	if c.byAddress[address]--; c.byAddress[address] == 0 {
		delete(c.byAddress, address)
	}
}

func (c *streamCount) count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.total
}
