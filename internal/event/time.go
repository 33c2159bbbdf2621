package event

import (
	"strconv"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

var earliest = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func (r *Rules) time(field Field, v Value, arrived time.Time) (time.Time, error) {
	at := arrived
	// An empty cell says nothing, but a producer that sends "" has failed to spell a time.
	if !v.Blank() || v.Kind == Text && !r.File {
		var readable bool
		if at, readable = ParseTime(strings.TrimSpace(v.Text), r.Calendar); !readable {
			return at, reject(field, "%.40q is neither an RFC 3339 time nor a Unix time", v.Text)
		}
	} else if arrived.IsZero() {
		return at, reject(field, "is missing")
	}
	switch {
	case at.Before(earliest):
		return at, reject(field, "%s is before 2000", at.UTC().Format(time.RFC3339))
	case at.Unix() > r.Now.Unix()+int64(MaxAhead/time.Second):
		return at, reject(field, "%s is more than an hour ahead", at.UTC().Format(time.RFC3339))
	}
	return at, nil
}

// ParseTime reads RFC 3339, where a space may stand for the T and the seconds and the
// offset are optional, or Unix seconds, milliseconds or microseconds.
func ParseTime(text string, calendar ranking.Calendar) (time.Time, bool) {
	const minutes = len("2006-01-02T15:04")
	if len(text) < minutes || text[4] != '-' {
		return parseUnix(text)
	}
	if strings.IndexByte("Tt ", text[10]) < 0 {
		return time.Time{}, false
	}
	end := minutes
	for end < len(text) && (text[end]-'0' <= 9 || text[end] == ':' || text[end] == '.') {
		end++
	}
	// Respelled as strict RFC 3339, the one layout that time.Parse has a fast path for.
	spelled := append(append(append(make([]byte, 0, 48), text[:10]...), 'T'), text[11:end]...)
	if end == minutes {
		spelled = append(spelled, ":00"...)
	}
	switch offset := text[end:]; {
	case offset == "" || offset == "z":
		spelled = append(spelled, 'Z')
	case len(offset) == len("+09"):
		spelled = append(append(spelled, offset...), ":00"...)
	case len(offset) == len("+0900"):
		spelled = append(append(append(spelled, offset[:3]...), ':'), offset[3:]...)
	default:
		spelled = append(spelled, offset...)
	}
	var at time.Time
	if at.UnmarshalText(spelled) != nil {
		return time.Time{}, false
	}
	if end == len(text) {
		return calendar.Instant(at), true
	}
	return at, true
}

// parseUnix tells the unit by size: from 2000 on, the three ranges are centuries apart.
func parseUnix(text string) (time.Time, bool) {
	if strings.ContainsAny(text, "eE") {
		number, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return time.Time{}, false
		}
		text = strconv.FormatFloat(number, 'f', -1, 64)
	}
	whole, fraction, pointed := strings.Cut(text, ".")
	count, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || count < 0 || count >= 1e17 || pointed && !IsDigits(fraction) {
		return time.Time{}, false
	}
	at, unit := time.UnixMicro(count), time.Microsecond
	switch {
	case count < 1e11:
		at, unit = time.Unix(count, 0), time.Second
	case count < 1e14:
		at, unit = time.UnixMilli(count), time.Millisecond
	}
	for i := 0; i < len(fraction) && unit > 1; i++ {
		unit /= 10
		at = at.Add(time.Duration(fraction[i]-'0') * unit)
	}
	return at, true
}
