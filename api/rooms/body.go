package rooms

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shelfrank/shelfrank/api/reply"
)

const maxBodyBytes = 16 << 10

// readBody reads a JSON object into the fields of a struct. No body at all sets none.
func readBody(r *http.Request, into any) error {
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxBodyBytes))
	if err != nil {
		return reply.BadRequest("the body must arrive whole, and be at most %d bytes", maxBodyBytes)
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	return decode(body, into)
}

var kindNames = map[reflect.Kind]string{
	reflect.Int: "a whole number", reflect.Float64: "a number", reflect.Bool: "true or false", reflect.String: "a string",
}

func decode(body []byte, into any) error {
	if !json.Valid(body) || !utf8.Valid(body) || bytes.TrimSpace(body)[0] != '{' {
		return reply.BadRequest("the body must be one JSON object")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		return nil
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return reply.BadRequest("%s must be %s", mismatch.Field, kindNames[mismatch.Type.Kind()])
	}
	if _, ok := errors.AsType[*time.ParseError](err); ok || strings.HasPrefix(err.Error(), "Time.") {
		return reply.BadRequest("opensAt must be an RFC 3339 time with its offset, such as 2026-04-15T10:00:00+09:00")
	}
	return reply.BadRequest("%s", strings.TrimPrefix(err.Error(), "json: "))
}

// userID is an id, which like every id may be spelled as a string or as an integer.
type userID string

var integer = regexp.MustCompile(`^-?[0-9]+$`)

func (u *userID) UnmarshalJSON(text []byte) error {
	if integer.Match(text) {
		*u = userID(text)
		return nil
	}
	if json.Unmarshal(text, (*string)(u)) != nil || *u == "" {
		return errors.New("userId must be an integer, or a string that is not empty")
	}
	return nil
}
