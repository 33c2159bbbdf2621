package rooms

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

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
	w.Header().Set("Heartbeat-Seconds", strconv.FormatFloat(a.heartbeat(watcher).Seconds(), 'f', -1, 64))
	// The stream ends when its reader goes or stalls, or the replica stops. None of these is a fault, or can be answered.
	_ = a.sendEvents(r.Context(), w, watcher)
	return nil
}

// heartbeat is short enough for a reader to miss two, reconnect, and still be within the grace period.
func (a *API) heartbeat(watcher *waitroom.Watcher) time.Duration {
	return min(a.settings.Heartbeat, watcher.Grace()/4)
}

func (a *API) sendEvents(ctx context.Context, w http.ResponseWriter, watcher *waitroom.Watcher) error {
	var sent waitroom.Ticket
	var lastWrite time.Time
	heartbeat := a.heartbeat(watcher)
	for {
		var message []byte
		if ticket := watcher.Ticket(); ticket != sent {
			data, err := json.Marshal(ticket)
			if err != nil {
				return err
			}
			message, sent = fmt.Appendf(nil, "event: queue\ndata: %s\n\n", data), ticket
		} else if time.Since(lastWrite) >= heartbeat {
			message = []byte(": heartbeat\n\n")
			if !watcher.ConfirmedSince(lastWrite) {
				message = []byte(": unconfirmed\n\n")
			}
		}
		if message != nil {
			if err := a.send(w, message); err != nil || sent.State == waitroom.Ended {
				return err
			}
			lastWrite = time.Now()
		}
		if a.heartbeat(watcher) < heartbeat {
			return nil // the grace period was shortened, and the reader must reconnect to learn the new heartbeat
		}
		untilHeartbeat := heartbeat - time.Since(lastWrite)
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
