package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/sheet"
)

// findings are what a file's records have shown, beside the events themselves.
type findings struct {
	Tally
	named bool // a row has named its product
	clues sheet.Spelling
	// What the rows of each order must be gathered for.
	orderLines      int
	emptyQuantities bool
	// The first values that read two ways, and were left out.
	unclearDate, unclearNumber *Rejection
	unclearComma               bool
	// While the shop has no currency: the first that is named, and whether there are others.
	currency      string
	currencyLine  int
	twoCurrencies bool
}

func (f *findings) add(other *findings) {
	f.Tally.add(&other.Tally)
	f.named = f.named || other.named
	f.orderLines, f.emptyQuantities = f.orderLines+other.orderLines, f.emptyQuantities || other.emptyQuantities
	f.clues.Add(other.clues)
	f.unclearDate, f.unclearNumber = earlier(f.unclearDate, other.unclearDate), earlier(f.unclearNumber, other.unclearNumber)
	f.unclearComma, f.twoCurrencies = f.unclearComma || other.unclearComma, f.twoCurrencies || other.twoCurrencies
	f.noteCurrency(other.currency, other.currencyLine)
}

func (f *findings) noteCurrency(currency string, line int) {
	if currency == "" {
		return
	}
	f.twoCurrencies = f.twoCurrencies || f.currency != "" && f.currency != currency
	if f.currency == "" || line < f.currencyLine {
		f.currency, f.currencyLine = currency, line
	}
}

func earlier(a, b *Rejection) *Rejection {
	if a == nil || b != nil && b.Line < a.Line {
		return b
	}
	return a
}

// checker turns one file's records into spool entries. It is for one goroutine.
type checker struct {
	findings
	*reading
	rules  event.Rules // its own, since they remember segments
	file   *file
	values sheet.Values
	json   *mapping.Reader
	draft  event.Draft
	record *sheet.Record
	out    entries
	views  int // counted apart from Events, since a map would cost too much for each

	timeFault error // of a time that one of the mapping's conditions asked about in this row
	priceNote string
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

func (c *checker) check(b *block) {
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
		// Even without a time, since one reading must find all that is unclear.
		err = cmp.Or(err, c.checkNotTotals(d), c.respell(d), c.timeFault)
	}
	if err != nil {
		return err
	}
	c.prefixOrder(d)
	spelled := d.Values[event.OccurredAt]
	if !at.IsZero() {
		d.Values[event.OccurredAt] = event.Value{}
	}
	e, err := c.rules.Check(d, at)
	if err == nil && c.Kind == Products && e.Type != event.Updated {
		err = &event.Rejection{Field: event.EventType.String(), Reason: fmt.Sprintf("%q is for import events", e.Type)}
	}
	if err != nil {
		kept := c.keepRejected(d, at)
		if waits(err.Error()) {
			c.orderLines += max(len(d.Items), 1)
			c.emptyQuantities = c.emptyQuantities || kept && isEmptyCell(d.Values[event.Quantity])
		}
		// A dead letter that is replayed knows nothing of this file's spelling.
		if d.Values[event.OccurredAt] = spelled; !at.IsZero() {
			d.Values[event.OccurredAt] = event.Value{Kind: event.Text, Text: at.In(c.rules.Calendar.Zone).Format(time.RFC3339Nano)}
		}
		if kept {
			return err
		}
		c.out.free().rejection(c.located(err), d.JSON())
		return nil
	}
	if c.SkipFree && e.Type == event.Ordered && e.Row && e.Items[0].Amount == 0 {
		c.orderLines++
		c.out.free().event(&e, c.record.Line) // another row may have its price
	}
	if e.Type == event.Ordered && !c.keepPriced(&e) {
		return nil
	}
	if e.Kind.OfOrder() {
		c.noteOrder(d, &e)
	} else if c.Kind == Products && !spelled.Blank() {
		c.Note(noteCatalogTime)
	}
	if c.note(&e); e.Type == event.Viewed {
		c.views++
	} else {
		c.Events.add(string(e.Type), 1)
	}
	c.noteCurrency(e.BookedCurrency(), c.record.Line)
	c.out.event(&e, c.record.Line)
	if e.Type != event.Updated && !d.Values[event.ProductName].Blank() {
		c.name(d, &e)
	}
	return nil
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

// shortenedID is what a spreadsheet makes of a long number, dropping its last digits.
var shortenedID = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)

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

var lineNumbers = []event.Field{event.Quantity, event.FinalAmount, event.UnitPrice, event.Discount}

// respell rewrites a row's numbers, flags and further times as the rules read them.
func (c *checker) respell(d *event.Draft) error {
	for _, field := range [...]event.Field{event.ProductID, event.OrderID, event.ParentID} {
		if id := d.Values[field].Text; len(id) > 6 && id[len(id)-3] == '+' && shortenedID.MatchString(id) {
			return c.unreadable(field.String(), id, errors.New("is a long id that a spreadsheet has rounded: export the column as text"))
		}
	}
	var (
		numbers []event.Field
		fault   error
	)
	switch event.Type(d.Values[event.EventType].Text) {
	case event.OrderUpdated, event.LineUpdated:
		numbers, fault = lineNumbers, c.respellTime(d, event.PlacedAt)
	case event.Ordered, event.Refunded, event.Cancelled, event.Expired:
		numbers = lineNumbers
	case event.Updated:
		numbers, fault = []event.Field{event.Price}, c.respellTime(d, event.LaunchedAt)
		for _, field := range [...]event.Field{event.Hidden, event.InStock} {
			d.Values[field].Text = sheet.Flag(d.Values[field].Text)
		}
	default: // views, likes and other signals have no numbers
	}
	for _, field := range numbers {
		if spelled := d.Values[field].Text; spelled != "" {
			// All are read, since a later one may hold the clue to an earlier.
			if number, err := c.values.Number(spelled); err != nil {
				fault = cmp.Or(fault, c.unreadable(field.String(), spelled, err))
			} else {
				d.Values[field].Text, fault = number, cmp.Or(fault, c.takeCurrency(d, field, spelled))
			}
		}
	}
	if c.Mapping.DiscountsTotals() {
		fault = cmp.Or(fault, c.discountTotal(d))
	}
	return fault
}

func (c *checker) respellTime(d *event.Draft, field event.Field) error {
	v := &d.Values[field]
	if v.Blank() {
		return nil
	}
	at, err := c.values.Time(v.Text)
	if err != nil {
		return c.unreadable(field.String(), v.Text, err)
	}
	v.Text = at.Format(time.RFC3339Nano)
	return nil
}

func (c *checker) unreadable(field, spelled string, why error) error {
	fault := &event.Rejection{Field: field, Reason: fmt.Sprintf("%.40q %v", spelled, why)}
	switch {
	case errors.Is(why, sheet.ErrAmbiguousDate) && c.unclearDate == nil:
		c.unclearDate = new(c.located(fault))
	case errors.Is(why, sheet.ErrAmbiguousNumber):
		if c.unclearComma = c.unclearComma || strings.Contains(spelled, ","); c.unclearNumber == nil {
			c.unclearNumber = new(c.located(fault))
		}
	}
	return fault
}

func (c *checker) name(d *event.Draft, e *event.Event) {
	id, name := e.ProductID, strings.TrimSpace(d.Values[event.ProductName].Text)
	if len(e.Items) == 1 {
		id = e.Items[0].ProductID
	}
	switch {
	case id == "" || name == "":
	case len(name) > event.MaxNameBytes || !utf8.ValidString(name) || strings.IndexByte(name, 0) >= 0:
		c.BadNames++
	default:
		c.named = true
		c.out.name(id, name)
	}
}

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

// rejectRecord keeps only what the mapping read, since other columns may hold addresses and the like.
func (c *checker) rejectRecord(d *event.Draft, err error) {
	r, payload := c.located(err), []byte(c.record.JSON)
	if d != nil {
		payload = d.JSON()
	}
	c.reject(r)
	c.out.rejection(r, payload[:min(len(payload), event.MaxBytes+1)])
}
