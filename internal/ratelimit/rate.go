package ratelimit

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	maxLimit  = 1_000_000_000
	minWindow = 100 * time.Millisecond
	maxWindow = 24 * time.Hour
)

// Rate allows Limit requests in any span of Window. The zero Rate is no limit.
type Rate struct {
	Limit  int
	Window time.Duration
}

// ParseRate reads "600/1m", "10/s" or "off".
func ParseRate(text string) (Rate, error) {
	if strings.EqualFold(text, "off") {
		return Rate{}, nil
	}
	count, span, _ := strings.Cut(text, "/")
	if span == "s" || span == "m" || span == "h" {
		span = "1" + span
	}
	limit, limitErr := strconv.Atoi(count)
	window, windowErr := time.ParseDuration(span)
	switch {
	case limitErr != nil || windowErr != nil:
		return Rate{}, fmt.Errorf("rate %q must be a count and a window, like 600/1m, or off", text)
	case limit < 1 || limit > maxLimit:
		return Rate{}, fmt.Errorf("the count of rate %q must be between 1 and %d", text, maxLimit)
	case window < minWindow || window > maxWindow:
		return Rate{}, fmt.Errorf("the window of rate %q must be between 100ms and 24h", text)
	}
	return Rate{Limit: limit, Window: window}, nil
}

// Off reports whether the rate lets everything pass.
func (r Rate) Off() bool { return r.Limit == 0 }

// String spells the rate as ParseRate reads it.
func (r Rate) String() string {
	switch {
	case r.Off():
		return "off"
	case r.Window%time.Hour == 0:
		return fmt.Sprintf("%d/%dh", r.Limit, r.Window/time.Hour)
	case r.Window%time.Minute == 0:
		return fmt.Sprintf("%d/%dm", r.Limit, r.Window/time.Minute)
	}
	return fmt.Sprintf("%d/%s", r.Limit, r.Window)
}

// MarshalText implements encoding.TextMarshaler.
func (r Rate) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText lets a Rate be a flag or a JSON field.
func (r *Rate) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRate(string(text))
	return err
}

// grain is how close in time requests must be to share an entry of a bucket's
// log. Up to a limit of 1,000 the log is short anyway. Above it, sharing bounds
// the log at about 1,000 entries. A shared entry leaves the window with its
// latest request, so the error is always on the strict side.
func (r Rate) grain() time.Duration {
	const maxEntries = 1000
	if r.Limit <= maxEntries {
		return time.Microsecond
	}
	return r.Window / maxEntries
}
