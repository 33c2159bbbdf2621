package waitroom

import (
	"math"
	"net/url"
	"strconv"
	"time"
)

// State is how far a ticket has come.
type State string

// A ticket goes through these states in order, and may skip Admitted.
const (
	Waiting  State = "WAITING"
	Admitted State = "ADMITTED"
	Ended    State = "ENDED"
)

// Reason is why a ticket ended.
type Reason string

// The reasons for which a ticket ends.
const (
	Left     Reason = "LEFT"     // its holder left the line
	Finished Reason = "FINISHED" // its holder gave the slot back
	Consumed Reason = "CONSUMED" // the shop used up its pass
	Expired  Reason = "EXPIRED"  // its pass ran out
	Silent   Reason = "SILENT"   // it was neither polled nor streamed for the grace period
	Closed   Reason = "CLOSED"   // the room closed while it waited
	Erased   Reason = "ERASED"   // its user was erased

	// Only a Watcher reports these two, because Redis has no record of the ticket.
	Deleted Reason = "DELETED" // the room was deleted
	Lost    Reason = "LOST"    // Redis lost the line
)

// Ticket is what a buyer is told. Tickets compare with ==.
type Ticket struct {
	ID    string `json:"ticket"`
	State State  `json:"state"`
	// Position counts from 1. There is none before the room opens.
	Position Optional `json:"position"`
	// ProgressPercent is the share of the way that lies behind; 100 once the waiting is over.
	ProgressPercent int `json:"progressPercent"`
	// WaitSeconds is an estimate. There is none until the line has moved, nor during a pause.
	WaitSeconds Optional  `json:"waitSeconds"`
	Paused      bool      `json:"paused,omitzero"`
	OpensAt     time.Time `json:"opensAt,omitzero"`

	Pass          string    `json:"pass,omitzero"`
	PassExpiresAt time.Time `json:"passExpiresAt,omitzero"`
	// RedirectURL is the room's, with the pass added.
	RedirectURL string `json:"redirectUrl,omitzero"`

	Reason Reason `json:"reason,omitzero"`
}

// Optional is a positive number, or 0 for none, which is null in JSON.
type Optional int

// MarshalJSON implements json.Marshaler.
func (n Optional) MarshalJSON() ([]byte, error) {
	if n == 0 {
		return []byte("null"), nil
	}
	return strconv.AppendInt(nil, int64(n), 10), nil
}

// snapshot is a ticket as the script describes it.
type snapshot struct {
	Ticket string
	State  State
	Reason Reason
	// Place is the ticket's entry in the line, which never changes. Position is how many
	// places up to it are still held, and Start is the position at which it began.
	Place, Position, Start int

	Pass        string
	ExpiresAt   int64
	RedirectURL string

	// Cursor is the end of the journal at the moment described.
	Cursor    cursor
	RoomState roomState
}

// roomState is the part of a snapshot that is the same for all tickets of a room.
type roomState struct {
	Paused       bool
	OpensAt      int64
	Rate         float64
	GraceSeconds int
}

func (s roomState) grace() time.Duration { return time.Duration(s.GraceSeconds) * time.Second }

func (s snapshot) ticket() Ticket {
	ticket := Ticket{ID: s.Ticket, State: s.State, Reason: s.Reason, ProgressPercent: 100}
	switch s.State {
	case Waiting:
		ticket.Position, ticket.Paused, ticket.ProgressPercent = Optional(s.Position), s.RoomState.Paused, 0
		if s.Start > 0 {
			ticket.ProgressPercent = 100 * (s.Start - s.Position) / s.Start
		}
		if s.RoomState.Rate > 0 {
			ticket.WaitSeconds = Optional(math.Ceil(float64(s.Position) / s.RoomState.Rate))
		}
		if s.RoomState.OpensAt > 0 {
			ticket.OpensAt = time.UnixMilli(s.RoomState.OpensAt).UTC()
		}
	case Admitted:
		ticket.Pass, ticket.PassExpiresAt = s.Pass, time.UnixMilli(s.ExpiresAt).UTC()
		ticket.RedirectURL = withPass(s.RedirectURL, s.Pass)
	case Ended:
	}
	return ticket
}

// withPass adds the pass to an address, and leaves the shop's own query as it was spelled.
func withPass(address, pass string) string {
	target, err := url.Parse(address)
	if address == "" || err != nil {
		return ""
	}
	if target.RawQuery != "" {
		target.RawQuery += "&"
	}
	target.RawQuery += "pass=" + pass
	return target.String()
}
