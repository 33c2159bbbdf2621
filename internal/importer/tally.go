package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
)

const (
	examplesKept = 10
	reasonsKept  = 30
)

// Rejection says where and why a record was rejected.
type Rejection struct {
	File   string
	Line   int
	Column string // the header of the column at fault, if there is one
	Reason string
}

func (r Rejection) String() string { return r.origin() + ": " + r.cause() }

func (r Rejection) origin() string {
	return event.Origin{Stream: r.File, Partition: event.InFile, Offset: int64(r.Line)}.String()
}

func (r Rejection) cause() string {
	if r.Column == "" {
		return r.Reason
	}
	return fmt.Sprintf("column %q: %s", r.Column, r.Reason)
}

// Span is the time from a first to a last event. The zero Span holds none.
type Span struct{ First, Last time.Time }

func (s *Span) add(other Span) {
	if s.First.IsZero() || !other.First.IsZero() && other.First.Before(s.First) {
		s.First = other.First
	}
	if other.Last.After(s.Last) {
		s.Last = other.Last
	}
}

func (s Span) overlaps(other Span) bool {
	return !s.First.IsZero() && !other.First.IsZero() && !s.First.After(other.Last) && !other.First.After(s.Last)
}

// Counter counts by name. Past a few dozen names, new ones count as "other".
type Counter map[string]int

func (c *Counter) add(name string, count int) {
	if *c == nil {
		*c = Counter{}
	}
	if len(*c) >= reasonsKept && (*c)[name] == 0 {
		name = "other"
	}
	(*c)[name] += count
}

func (c Counter) decrement(name string) {
	if c[name] == 0 {
		name = "other"
	}
	if c[name] <= 1 {
		delete(c, name)
	} else {
		c[name]--
	}
}

// Total is the sum of the counts.
func (c Counter) Total() (total int) {
	for _, count := range c {
		total += count
	}
	return total
}

// Tally counts what became of the records of one or more files.
type Tally struct {
	Events   Counter // the valid ones, by type
	Skipped  Counter // by reason
	Rejected Counter // by kind of reason
	Notes    Counter // rows that count, by what was filled in or passed over
	Examples []Rejection
	Free     int // order rows priced 0 that are among Events
	BadNames int // product names that were passed over, on rows that count
	Times    Span
	Segments SegmentCounter // of the valid events that name one

	views, ordersWithoutID Span
}

func (t *Tally) add(other *Tally) {
	for _, pair := range [...][2]*Counter{{&t.Events, &other.Events}, {&t.Skipped, &other.Skipped}, {&t.Rejected, &other.Rejected}, {&t.Notes, &other.Notes}} {
		for name, count := range *pair[1] {
			pair[0].add(name, count)
		}
	}
	t.Examples = append(t.Examples, other.Examples...)
	slices.SortStableFunc(t.Examples, func(a, b Rejection) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	t.Examples = t.Examples[:min(len(t.Examples), examplesKept)]
	t.Free, t.BadNames = t.Free+other.Free, t.BadNames+other.BadNames
	for segment, count := range other.Segments {
		t.Segments.add(segment, count)
	}
	t.Times.add(other.Times)
	t.views.add(other.views)
	t.ordersWithoutID.add(other.ordersWithoutID)
}

// reasonValues matches the values in a reason. Without them, rejections of one kind have the same text.
var reasonValues = regexp.MustCompile(` "(?:[^"\\]|\\.)*"| \d{4}-\S+Z|, not .*`)

func (r Rejection) kind() string {
	if strings.ContainsAny(r.Reason, `",Z`) {
		return reasonValues.ReplaceAllString(r.Reason, "")
	}
	return r.Reason
}

// unreject takes back a rejection.
func (t *Tally) unreject(r Rejection) {
	t.Rejected.decrement(r.kind())
	t.Examples = slices.DeleteFunc(t.Examples, func(e Rejection) bool { return e.Line == r.Line && e.Reason == r.Reason })
}

func (t *Tally) reject(r Rejection) {
	t.Rejected.add(r.kind(), 1)
	if len(t.Examples) < examplesKept {
		t.Examples = append(t.Examples, r)
	}
}

func (t *Tally) note(e *event.Event) {
	at := Span{e.At, e.At}
	if t.Times.add(at); e.Segment != "" {
		t.Segments.add(e.Segment, 1)
	}
	if e.Kind == event.IsSignal {
		t.views.add(at)
	} else if e.Kind == event.IsOrder && e.OrderID == "" {
		t.ordersWithoutID.add(at)
	}
}
