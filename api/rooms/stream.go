package rooms

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

// stream sends a ticket as Server-Sent Events: its state now, then each change, until it has ended.
// Every event is the whole state, so a reader that reconnects needs no Last-Event-ID.
func (a *API) stream(w http.ResponseWriter, r *http.Request) error {
	address, limited := limitedAddress(r)
	if !limited {
		address = ""
	}
	if err := a.streams.open(r.Context(), address, a.settings); err != nil {
		return err
	}
	defer a.streams.close(address)

	watcher, err := a.rooms.Watch(r.Context(), r.PathValue("room"), r.PathValue("ticket"))
	if err != nil {
		return explain(err)
	}
	defer watcher.Close()

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store, no-transform")
	w.Header().Set("X-Accel-Buffering", "no")
	// The stream ends when its reader goes or stalls, or the replica stops. None of these is a fault, or can be answered.
	_ = a.sendEvents(r.Context(), w, watcher)
	return nil
}

func (a *API) sendEvents(ctx context.Context, w http.ResponseWriter, watcher *waitroom.Watcher) error {
	var sent waitroom.Ticket
	var lastWrite time.Time
	for {
		var message []byte
		if ticket := watcher.Ticket(); ticket != sent {
			data, err := json.Marshal(ticket)
			if err != nil {
				return err
			}
			message, sent = fmt.Appendf(nil, "event: queue\ndata: %s\n\n", data), ticket
		} else if time.Since(lastWrite) >= a.settings.Heartbeat {
			message = []byte(": heartbeat\n\n")
		}
		if message != nil {
			if err := a.send(w, message); err != nil || sent.State == waitroom.Ended {
				return err
			}
			lastWrite = time.Now()
		}
		untilHeartbeat := a.settings.Heartbeat - time.Since(lastWrite)
		if err := watcher.Wait(ctx, min(a.settings.UpdateInterval, untilHeartbeat)); err != nil {
			return err
		}
	}
}

// send gives each write a deadline of its own, in place of the server's one for a whole response.
func (a *API) send(w http.ResponseWriter, message []byte) error {
	connection := http.NewResponseController(w)
	if err := connection.SetWriteDeadline(time.Now().Add(a.settings.WriteTimeout)); err != nil {
		return err
	}
	if _, err := w.Write(message); err != nil {
		return err
	}
	if err := connection.Flush(); err != nil {
		return err
	}
	// HTTP/2 resets a stream whose deadline passes, even while nothing is being written.
	return connection.SetWriteDeadline(time.Time{})
}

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
