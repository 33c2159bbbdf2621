package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/sheet"
)

// checker turns one file's records into spool entries. It is for one goroutine.
type checker struct {
	findings
	*reading
	rules  event.Rules // its own, since they remember segments
	later  event.Rules // see laterRules
	file   *file
	values sheet.Values
	json   *mapping.Reader
	draft  event.Draft
	record *sheet.Record
	block  *block
	views  int // counted apart from Events, since a map would cost too much for each

	timeFault error // of a time that one of the mapping's conditions asked about in this row
	priceNote string
	lastOrder string // the id that was last added to orderIDs
}

func (r *reading) newChecker(f *file) *checker {
	return &checker{
		reading: r, rules: r.rules, later: r.laterRules(), file: f,
		json: r.Mapping.NewReader(), values: sheet.Values{Calendar: r.rules.Calendar, Known: f.spelling},
	}
}

// Ahead is for mapping.Importer.
func (c *checker) Ahead(spelled string) time.Duration {
	at, err := c.values.Time(spelled)
	if err != nil {
		c.timeFault = c.unreadable("", spelled, err)
	}
	return at.Sub(c.rules.Now)
}

// Note is for mapping.Importer.
func (c *checker) Note(text string) { c.Notes.add(text, 1) }

// check fills the block's rows and names from its records.
func (c *checker) check(b *block) {
	c.block, b.rows, b.names = b, b.rows[:0], b.names[:0]
	take, headers := c.take, c.trial.header
	for i := range b.records {
		c.record, c.timeFault = &b.records[i], nil
		c.values.Stored = c.record.Stored
		switch cells := c.record.Cells; {
		case c.record.Fault != "":
			c.rejectRecord(nil, &event.Rejection{Reason: c.record.Fault})
		case c.file.columns == nil:
			c.json.ReadJSON(c.record.JSON, headers, take)
		default:
			c.file.columns.Read(cells, b.firsts[i], &c.draft, c, take)
		}
	}
}

func (c *checker) finish() *findings {
	if c.clues = c.values.Clues; c.views > 0 {
		c.Events.add(string(event.Viewed), c.views)
	}
	return &c.findings
}

var errOutsideCut = errors.New("outside --from and --until")

// take is the mapping.Emit of the current record.
func (c *checker) take(d *event.Draft, err error) {
	if err == nil {
		err = c.accept(d)
	}
	if err == nil {
		return
	}
	if _, skipped := errors.AsType[*mapping.Skipped](err); skipped || errors.Is(err, errOutsideCut) {
		c.Skipped.add(err.Error(), 1)
	} else {
		c.rejectRecord(d, err)
	}
}

func (c *checker) accept(d *event.Draft) error {
	at, err := c.timeOf(d)
	if c.file.columns != nil {
		// Even without a time, since one reading must find all that is ambiguity.
		err = cmp.Or(err, c.checkNotTotals(d), c.respell(d), c.timeFault)
	}
	if err != nil {
		return err
	}
	c.prefixOrder(d)
	e, err := c.rules.CheckAt(d, at)
	if err == nil && c.Kind == Products && e.Type != event.Updated {
		err = &event.Rejection{Field: event.EventType.String(), Reason: fmt.Sprintf("%q is for import events", e.Type)}
	}
	if err != nil {
		c.rejectByRules(d, at, err)
		return nil
	}
	row := entry{event: &e}
	if !c.dropFreeLines(row) {
		return nil
	}
	if e.Kind.OfOrder() {
		c.noteOrder(d, &e)
		c.noteLinesToGather(&e)
	} else if c.Kind == Products && !d.Values[event.OccurredAt].Blank() {
		c.Note(noteCatalogTime)
	}
	if c.note(&e); e.Type == event.Viewed {
		c.views++
	} else {
		c.Events.add(string(e.Type), 1)
	}
	c.noteCurrency(e.BookedCurrency(), c.record.Line)
	c.write(row)
	if e.Type != event.Updated && !d.Values[event.ProductName].Blank() {
		c.writeName(d, &e)
	}
	return nil
}

func (c *checker) write(row entry) { row.write(&c.block.rows, c.record.Line) }

// prefixOrder puts the file's prefix before the order id. An id that the rules reject is left for them.
func (c *checker) prefixOrder(d *event.Draft) {
	if c.file.orderPrefix == "" || d.Values[event.OrderID].Blank() {
		return
	}
	if id, valid := d.Values[event.OrderID].AsID(); valid {
		d.Values[event.OrderID] = event.Value{Kind: event.Text, Text: c.file.orderPrefix + id}
	}
}

// timeOf returns the zero time where it leaves the value to the rules.
func (c *checker) timeOf(d *event.Draft) (time.Time, error) {
	if c.Kind == Products {
		if d.Values[event.EventType].Blank() {
			d.Values[event.EventType] = event.Value{Kind: event.Text, Text: string(event.Updated)}
		}
		return c.rules.Now, nil
	}
	spelled := d.Values[event.OccurredAt]
	switch {
	case spelled.Blank() && c.trial != nil && c.file.columns == nil:
		return c.rules.Now, nil
	case spelled.Blank():
		return time.Time{}, nil
	}
	at, err := c.values.Time(strings.TrimSpace(spelled.Text))
	if spelled.Kind == event.Number && err == nil {
		at, _ = event.ParseTime(spelled.Text, c.rules.Calendar) // in JSON it is a Unix time, never a spreadsheet's day
	}
	switch {
	case err != nil:
		return at, c.unreadable(event.OccurredAt.String(), spelled.Text, err)
	case !c.From.IsZero() && at.Before(c.From) || !c.Until.IsZero() && !at.Before(c.Until):
		return at, errOutsideCut
	}
	return at, nil
}

// totalsLabel is what stands in the first column of a spreadsheet's row of sums.
var totalsLabel = regexp.MustCompile(`(?i)^((grand |sub-?)?totals?|sum):?$`)

// checkNotTotals is for a catalog. Among events, a row of sums is rejected for want of a time.
func (c *checker) checkNotTotals(d *event.Draft) error {
	id := d.Values[event.ProductID].Text
	if c.Kind == Products && d.Values[event.ProductName].Blank() && totalsLabel.MatchString(id) && c.file.columns.Has(event.ProductName) {
		return c.unreadable(event.ProductID.String(), id, errors.New("looks like a row of totals: remove it, or give the product a name"))
	}
	return nil
}

// writeName spools the product name that a row of events gives.
func (c *checker) writeName(d *event.Draft, e *event.Event) {
	id, name := e.ProductID, strings.TrimSpace(d.Values[event.ProductName].Text)
	if len(e.Items) == 1 {
		id = e.Items[0].ProductID
	}
	switch {
	case id == "" || name == "":
	case event.IsName(name):
		c.block.names.Texts(id, name)
	default:
		c.BadNames++
	}
}
