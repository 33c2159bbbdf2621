package mapping

import (
	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/internal/event"
)

// Unreadable is the rejection of a record whose data is no JSON object, but whose headers or wrapping name its type.
// If the shop does not count that type, the record is skipped.
type Unreadable struct {
	Type   string
	Reason error
}

func (u *Unreadable) Error() string { return u.Reason.Error() }
func (u *Unreadable) Unwrap() error { return u.Reason }

// unreadable returns the outcome of a record that could not be unwrapped. outer is as much of it as could.
func (m *Mapping) unreadable(outer gjson.Result, headers Headers, reason error) error {
	if len(m.doc.Events) > 0 {
		return reason // which rule applies may depend on the data
	}
	var d event.Draft
	(&record{mapping: m, object: outer, outer: outer, headers: headers}).fill(&d, &m.rules[0])
	if d.Values[event.EventType].Blank() {
		return reason
	}
	if skipped := m.applyType(&d); skipped != nil {
		return skipped
	}
	return &Unreadable{d.Values[event.EventType].Text, reason}
}
