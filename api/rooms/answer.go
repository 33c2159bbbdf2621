package rooms

import (
	"errors"
	"net/http"
	"time"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

// answer makes a handler of a function that returns the data of its answer.
func answer[T any](handle func(*http.Request) (T, error)) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		data, err := handle(r)
		if err != nil {
			return explain(err)
		}
		w.Header().Set("Cache-Control", "no-store")
		return reply.Success(w, http.StatusOK, data)
	}
}

// The page tells refusals apart by their codes.
var refusals = map[error]reply.Problem{
	waitroom.ErrNoRoom:       {Status: http.StatusNotFound, Code: "ROOM_NOT_FOUND"},
	waitroom.ErrNoTicket:     {Status: http.StatusNotFound, Code: "TICKET_NOT_FOUND"},
	waitroom.ErrUserRequired: {Status: http.StatusForbidden, Code: "USER_REQUIRED"},
	waitroom.ErrClosed:       {Status: http.StatusConflict, Code: "ROOM_CLOSED"},
	waitroom.ErrFull:         {Status: http.StatusTooManyRequests, Code: "ROOM_FULL", RetryAfter: 10 * time.Second},
}

// explain turns an error that is the caller's concern into a problem.
func explain(err error) error {
	if invalid, ok := errors.AsType[waitroom.InvalidError](err); ok {
		return reply.BadRequest("%s", invalid)
	}
	for refusal, problem := range refusals {
		if errors.Is(err, refusal) {
			problem.Message = refusal.Error()
			return &problem
		}
	}
	return err
}

func tooMany(message string, retryAfter time.Duration) error {
	return &reply.Problem{Status: http.StatusTooManyRequests, Code: reply.CodeRateLimited, Message: message, RetryAfter: retryAfter}
}
