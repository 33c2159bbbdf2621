package event

import (
	"strconv"
	"testing"
	"time"
)

var times = map[string]string{
	"2026-04-15T10:15:30.123456":    "2026-04-15T08:15:30.123456Z",
	"2026-04-15T10:15":              "2026-04-15T08:15:00Z",
	"2026-04-15 10:15:30":           "2026-04-15T08:15:30Z",
	"2026-04-15t01:20:00z":          "2026-04-15T01:20:00Z",
	"2026-04-15T01:20Z":             "2026-04-15T01:20:00Z",
	"2026-04-15T10:00:00+09:00":     "2026-04-15T01:00:00Z",
	"2026-04-15 10:00:00.5+09":      "2026-04-15T01:00:00.5Z",
	"2026-04-15T10:00-0330":         "2026-04-15T13:30:00Z",
	"2025-10-26T02:30":              "2025-10-26T00:30:00Z", // the first pass
	"1776248130":                    "2026-04-15T10:15:30Z",
	"1776248130.25":                 "2026-04-15T10:15:30.25Z",
	"1776248130123":                 "2026-04-15T10:15:30.123Z",
	"1776248130123456":              "2026-04-15T10:15:30.123456Z",
	"1.776248130123E12":             "2026-04-15T10:15:30.123Z",
	"":                              "",
	"now":                           "",
	"2026-04-15":                    "",
	"2026-02-30T10:00":              "",
	"2026-04-15T24:00":              "",
	"2026-04-15T10:15.5":            "",
	"2026-04-15X10:15":              "",
	"2026-04-15T10:15:30 CET":       "",
	"2026-04-15T10:15:30+09:00junk": "",
	"15/04/2026 10:15":              "",
	"-1776248130":                   "",
	"1776248130.":                   "",
	"1776248130123456789":           "",
	"1e400":                         "",
}

func TestParseTime(t *testing.T) {
	for text, want := range times {
		got := ""
		if at, readable := ParseTime(text, rules.Calendar); readable {
			got = at.UTC().Format(time.RFC3339Nano)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzParseTime(f *testing.F) {
	for text := range times {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		at, readable := ParseTime(text, rules.Calendar)
		if strict, err := time.Parse(time.RFC3339, text); err == nil && strict.Format(time.RFC3339Nano) == text && (!readable || !at.Equal(strict)) {
			t.Fatalf("%q is RFC 3339, but was read as %s, %t", text, at, readable)
		}
		if !readable || at.Year() < 2000 || at.Year() > 2200 {
			return
		}
		for _, unit := range []time.Duration{time.Second, time.Millisecond, time.Microsecond} {
			unix := strconv.FormatInt(at.UnixNano()/int64(unit), 10)
			if again, _ := ParseTime(unix, rules.Calendar); !again.Equal(at.Truncate(unit)) {
				t.Errorf("%s was read as %s, want %s", unix, again, at)
			}
		}
	})
}
