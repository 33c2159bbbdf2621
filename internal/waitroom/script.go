package waitroom

import (
	"context"
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"
)

var (
	//go:embed lua/room.lua
	roomLua string
	//go:embed lua/ticket.lua
	ticketLua string
	//go:embed lua/advance.lua
	advanceLua string
	//go:embed lua/calls.lua
	callsLua string
	//go:embed lua/main.lua
	mainLua string

	script = redis.NewScript(roomLua + ticketLua + advanceLua + callsLua + mainLua)
)

// keyNames are a room's keys, in the order in which room.lua reads them.
var keyNames = []string{
	"room", "line", "gaps", "lobby", "tickets", "users", "passes", "inside", "seen", "ended", "admissions",
	"feed", // the journal, under the name that running rooms have for it
}

// The reasons for which a request is turned down.
var (
	ErrNoRoom       = errors.New("no such room")
	ErrNoTicket     = errors.New("no such ticket")
	ErrClosed       = errors.New("the room is closed")
	ErrFull         = errors.New("the line is full")
	ErrUserRequired = errors.New("this room gives tickets only for a userId")

	// errNotInRedis means that the room either does not exist or was lost by Redis.
	errNotInRedis = fmt.Errorf("%w", ErrNoRoom)
)

var refusals = map[string]error{
	"NO_ROOM":       ErrNoRoom,
	"NOT_IN_REDIS":  errNotInRedis,
	"NO_TICKET":     ErrNoTicket,
	"CLOSED":        ErrClosed,
	"FULL":          ErrFull,
	"USER_REQUIRED": ErrUserRequired,
}

// args are the arguments of a function in calls.lua.
type args map[string]any

// call runs a function of calls.lua, first putting the room back if Redis has lost it.
// PostgreSQL is asked only about a room that this replica knows, so unknown names cost it nothing.
func (r *Rooms) call(ctx context.Context, room, function string, in args, out any) error {
	if !roomName.MatchString(room) {
		return ErrNoRoom
	}
	err := r.eval(ctx, room, function, in, out)
	if !errors.Is(err, errNotInRedis) || !r.mayExist(room) {
		return err
	}
	if err := r.sync(ctx); err != nil {
		return err
	}
	return r.eval(ctx, room, function, in, out)
}

func (r *Rooms) eval(ctx context.Context, room, function string, in args, out any) error {
	encoded, err := json.Marshal(in)
	if err != nil {
		return fmt.Errorf("%s in room %s: %w", function, room, err)
	}
	keys := make([]string, len(keyNames))
	for i, name := range keyNames {
		keys[i] = r.prefix + "room:{" + room + "}:" + name
	}
	text, err := script.Run(ctx, r.redis, keys, function, encoded).Text()
	if err != nil {
		return fmt.Errorf("%s in room %s: %w", function, room, err)
	}
	answer := []byte(text)
	var outcome struct{ Refusal string }
	if err := json.Unmarshal(answer, &outcome); err != nil {
		return fmt.Errorf("%s in room %s: %w", function, room, err)
	}
	if outcome.Refusal != "" || out == nil {
		return refusals[outcome.Refusal]
	}
	return json.Unmarshal(answer, out)
}
