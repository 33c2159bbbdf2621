// Package reply writes the API's envelope, and is the one place where errors become answers.
package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/shelfrank/shelfrank/internal/ops"
)

// ContentType is that of every enveloped answer.
const ContentType = "application/json; charset=utf-8"

// CodeRateLimited is the code of a Problem that says that the caller has reached a limit.
const CodeRateLimited = "TOO_MANY_REQUESTS"

type envelope struct {
	Meta meta `json:"meta"`
	Data any  `json:"data,omitempty"`
}

type meta struct {
	Result    string `json:"result"`
	ErrorCode string `json:"errorCode,omitempty"`
	Message   string `json:"message,omitempty"`
}

// Problem is an error whose message is meant for the caller.
type Problem struct {
	Status     int
	Code       string
	Message    string
	RetryAfter time.Duration // sent, rounded up to seconds, when above 0
}

func (p *Problem) Error() string { return p.Message }

// BadRequest is a 400. Its message names the parameter at fault.
func BadRequest(format string, args ...any) *Problem {
	return &Problem{Status: http.StatusBadRequest, Code: "BAD_REQUEST", Message: fmt.Sprintf(format, args...)}
}

// Unauthorized is a 401.
func Unauthorized(message string) *Problem {
	return &Problem{Status: http.StatusUnauthorized, Code: "UNAUTHORIZED", Message: message}
}

// NotFound is a 404.
func NotFound(format string, args ...any) *Problem {
	return &Problem{Status: http.StatusNotFound, Code: "NOT_FOUND", Message: fmt.Sprintf(format, args...)}
}

// Unavailable is a 503 that asks the caller to try again in a second.
func Unavailable(message string) *Problem {
	return &Problem{Status: http.StatusServiceUnavailable, Code: "UNAVAILABLE", Message: message, RetryAfter: time.Second}
}

// ErrStarting answers requests that come before the replica has read the ledger.
var ErrStarting = Unavailable("the boards have not been loaded yet")

// Encode returns the success envelope around data.
func Encode(data any) ([]byte, error) {
	return json.Marshal(envelope{Meta: meta{Result: "SUCCESS"}, Data: data})
}

// Success answers with data in the success envelope.
func Success(w http.ResponseWriter, status int, data any) error {
	body, err := Encode(data)
	if err != nil {
		return fmt.Errorf("encode answer: %w", err)
	}
	write(w, status, body)
	return nil
}

var trouble = ops.RequestTrouble("answer requests")

// NoteFailure reports a request that failed through no fault of its caller, unless the caller has gone.
func NoteFailure(r *http.Request, err error) {
	trouble.Note(r.Context(), fmt.Errorf("%s %s: %w", r.Method, r.Pattern, err))
}

// Fail answers with err if it is a *Problem. Any other error is noted and answered as a
// 503 without its text: all that a handler does besides checking input is to call a server.
func Fail(w http.ResponseWriter, r *http.Request, err error) {
	problem, is := errors.AsType[*Problem](err)
	if !is {
		NoteFailure(r, err)
		problem = Unavailable("the service cannot answer right now")
	}
	if problem.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(problem.RetryAfter.Seconds()))))
	}
	w.Header().Set("Cache-Control", "no-store")
	body, _ := json.Marshal(envelope{Meta: meta{Result: "FAIL", ErrorCode: problem.Code, Message: problem.Message}})
	write(w, problem.Status, body)
}

func write(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", ContentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // a caller that has gone cannot be told
}
