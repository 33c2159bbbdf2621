package waitroom

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	mathrand "math/rand/v2"
	"regexp"
	"time"
)

const ticketLength = 26 // 130 bits

// secretShape matches tickets and passes, so that other text is turned away without a call to Redis.
var secretShape = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// Join puts a buyer in line. A user, if one is named, keeps one ticket until it has ended.
func (r *Rooms) Join(ctx context.Context, room, user string) (Ticket, error) {
	return r.JoinOnce(ctx, room, user, rand.Text())
}

// JoinOnce is like Join, but every call with the same secret key returns the same ticket, until
// that has ended and been forgotten.
func (r *Rooms) JoinOnce(ctx context.Context, room, user, key string) (Ticket, error) {
	if err := checkUser(user); err != nil {
		return Ticket{}, err
	}
	// The ticket is derived from the key, so a repeated call finds it and Redis stores nothing more.
	digest := sha256.Sum256([]byte(room + "\x00" + user + "\x00" + key))
	ticket := base32.StdEncoding.EncodeToString(digest[:])[:ticketLength]
	in := args{"ticket": ticket, "pass": rand.Text(), "lot": mathrand.Float64()}
	if user != "" {
		in["user"] = user
	}
	var answer snapshot
	if err := r.call(ctx, room, "join", in, &answer); err != nil {
		return Ticket{}, err
	}
	return answer.ticket(), nil
}

// Poll returns a ticket's current state, and starts its grace period again.
func (r *Rooms) Poll(ctx context.Context, room, ticket string) (Ticket, error) {
	answer, err := r.show(ctx, room, ticket, 0)
	if err != nil {
		return Ticket{}, err
	}
	return answer.ticket(), nil
}

func (r *Rooms) show(ctx context.Context, room, ticket string, lease time.Duration) (answer snapshot, err error) {
	if !secretShape.MatchString(ticket) {
		return answer, ErrNoTicket
	}
	err = r.call(ctx, room, "show", args{"ticket": ticket, "lease": lease.Milliseconds()}, &answer)
	return answer, err
}

// Leave gives up a ticket's place or slot. Leaving again changes nothing.
func (r *Rooms) Leave(ctx context.Context, room, ticket string) (Ticket, error) {
	if !secretShape.MatchString(ticket) {
		return Ticket{}, ErrNoTicket
	}
	answer, err := r.finish(ctx, room, args{"ticket": ticket})
	if err != nil {
		return Ticket{}, err
	}
	return snapshot{Ticket: ticket, State: Ended, Reason: answer.Reason}.ticket(), nil
}

type ending struct {
	Reason     Reason
	ByThisCall bool
}

func (r *Rooms) finish(ctx context.Context, room string, in args) (answer ending, err error) {
	in["call"] = rand.Text()
	err = r.call(ctx, room, "finish", in, &answer)
	return answer, err
}

// Verdict is the answer to a shop that checks a pass.
type Verdict struct {
	Valid bool `json:"valid"`
	// UserID is the user of a valid pass's ticket, if it names one.
	UserID *string `json:"userId"`
}

// Verify reports whether a pass holds a slot. With consume it also frees the slot,
// and of all calls that try this, one is told that the pass was valid.
func (r *Rooms) Verify(ctx context.Context, room, pass string, consume bool) (Verdict, error) {
	if !secretShape.MatchString(pass) {
		return Verdict{}, nil
	}
	var holder struct {
		Ticket string
		User   *string
	}
	err := r.call(ctx, room, "findPass", args{"pass": pass}, &holder)
	valid := err == nil && holder.Ticket != ""
	if valid && consume {
		var answer ending
		answer, err = r.finish(ctx, room, args{"ticket": holder.Ticket, "reason": Consumed})
		valid = answer.ByThisCall
	}
	switch {
	case valid:
		return Verdict{Valid: true, UserID: holder.User}, nil
	case isGone(err):
		return Verdict{}, nil
	default:
		return Verdict{}, err
	}
}

// EraseUser ends the user's tickets in all rooms, which removes the user's id from Redis,
// and returns their number. With countOnly it changes no ticket.
func (r *Rooms) EraseUser(ctx context.Context, user string, countOnly bool) (int, error) {
	if err := checkUser(user); err != nil {
		return 0, err
	}
	records, err := r.restoreAll(ctx)
	if err != nil {
		return 0, err
	}
	count := 0
	for _, room := range records {
		// A user has at most one ticket in a room, since an ended ticket keeps no user.
		var held struct{ Ticket string }
		err := r.call(ctx, room.Name, "findUser", args{"user": user}, &held)
		if held.Ticket != "" && !countOnly {
			_, err = r.finish(ctx, room.Name, args{"ticket": held.Ticket, "reason": Erased})
		}
		if err != nil && !isGone(err) {
			return count, err
		}
		if held.Ticket != "" {
			count++
		}
	}
	return count, nil
}

func isGone(err error) bool {
	return errors.Is(err, ErrNoRoom) || errors.Is(err, ErrNoTicket)
}
