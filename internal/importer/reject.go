package importer

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/sheet"
)

// rejectRecord rejects the current record. Its dead letter holds only the draft, if there is one,
// since other columns may hold addresses and the like.
func (c *checker) rejectRecord(d *event.Draft, err error) {
	payload := c.record.JSON
	if d != nil {
		payload = string(d.JSON())
	}
	c.writeRejected(entry{rejection: new(c.located(err)), payload: payload})
}

// rejectByRules rejects a draft whose time was read as at. If it is a waiting row, its future event is spooled with it.
func (c *checker) rejectByRules(d *event.Draft, at time.Time, err error) {
	zone := c.rules.Calendar.Zone
	if !at.IsZero() { // a replay of the dead letter does not know how this file writes times
		d.Values[event.OccurredAt] = event.Value{Kind: event.Text, Text: at.In(zone).Format(time.RFC3339Nano)}
	}
	row := entry{rejection: new(c.located(err)), payload: string(d.JSON())}
	if e, err := c.later.CheckAt(d, at); err == nil && c.Kind == Events && e.Kind.OfOrder() {
		lines := len(e.Items)
		if row.event = &e; !c.dropFreeLines(row) { // now, since a replay does not know of --skip-free
			return
		}
		if c.noteLinesToGather(&e); len(e.Items) < lines {
			row.payload = string(e.Draft(zone).JSON())
		}
	}
	c.writeRejected(row)
}

func (c *checker) writeRejected(row entry) {
	row.payload = row.payload[:min(len(row.payload), event.MaxBytes+1)]
	c.reject(*row.rejection)
	c.write(row)
}

// unreadable returns the rejection of a value, and notes it if the file's other values may yet tell how to read it.
func (c *checker) unreadable(field, spelled string, why error) error {
	fault := &event.Rejection{Field: field, Reason: fmt.Sprintf("%.40q %v", spelled, why)}
	switch {
	case errors.Is(why, sheet.ErrAmbiguousDate) && c.ambiguousDate == nil:
		c.ambiguousDate = new(c.located(fault))
	case errors.Is(why, sheet.ErrAmbiguousNumber):
		if c.ambiguousComma = c.ambiguousComma || strings.Contains(spelled, ","); c.ambiguousNumber == nil {
			c.ambiguousNumber = new(c.located(fault))
		}
	}
	return fault
}

// located gives a rejection the file, line and column of the current record.
func (c *checker) located(err error) Rejection {
	r := Rejection{File: c.file.name, Line: c.record.Line, Reason: err.Error()}
	name := event.EventType.String()
	if fault, known := errors.AsType[*event.Rejection](err); known {
		name = fault.Field
	}
	if field, known := event.FieldNamed(name); known && c.file.columns != nil {
		r.Column = c.file.columns.Column(field)
	}
	if strings.HasSuffix(r.Reason, "is not UTF-8") {
		r.Reason += ": name the file's encoding with --encoding"
	}
	return r
}
