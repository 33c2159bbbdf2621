package event

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Rules check drafts from one source. They are for one goroutine.
type Rules struct {
	Calendar ranking.Calendar
	// Now is what "more than an hour ahead" is measured from.
	Now time.Time
	// File is set for imports, where an order needs no id and rows add up.
	File bool
	Shop Shop

	segments map[string]ranking.Segment // by their spelling in a draft
	spelling []byte                     // reused, to look one up
}

// Parse checks an event in shelfrank's own JSON shape.
func (r *Rules) Parse(text string, arrived time.Time) (Event, error) {
	var draft Draft
	if err := draft.ReadJSON(text); err != nil {
		return Event{}, err
	}
	return r.Check(&draft, arrived)
}

// Check returns the event that d describes, or a *Rejection or an *UnknownType.
// An event without a time gets arrived, and is rejected if that is zero.
func (r *Rules) Check(d *Draft, arrived time.Time) (Event, error) {
	return r.check(d, d.Values[OccurredAt], arrived)
}

// CheckAt is Check for a caller that has already read d's time as at. If at is zero, the rules read it.
func (r *Rules) CheckAt(d *Draft, at time.Time) (Event, error) {
	if at.IsZero() {
		return r.Check(d, at)
	}
	return r.check(d, Value{}, at)
}

func (r *Rules) check(d *Draft, occurredAt Value, fallback time.Time) (Event, error) {
	if d.Values[EventType].Blank() {
		return Event{}, reject(EventType, "is missing")
	}
	kind, err := r.Shop.KindOf(d.Values[EventType].Text)
	if err != nil {
		return Event{}, err
	}
	c := checker{inFile: r.File}
	e := Event{Type: Type(d.Values[EventType].Text), Kind: kind, ID: c.id(EventID, d.Values[EventID], kind == IsRefund)}
	if e.At, err = r.time(OccurredAt, occurredAt, fallback); err != nil {
		return Event{}, err
	}
	e.Currency, e.Segment = c.currency(d), r.segment(&c, d)

	switch kind {
	case IsSignal:
		e.ProductID = c.id(ProductID, d.Values[ProductID], true)
		e.Visitor, e.Timeless = cmp.Or(visitor(d.Values[VisitorID]), visitor(d.Values[UserID])), d.Values[OccurredAt].Blank()
	case IsLike:
		e.ProductID = c.id(ProductID, d.Values[ProductID], true)
		e.UserID = c.id(UserID, d.Values[UserID], true)
	case IsOrder, IsOrderUpdate, IsLineUpdate, IsCancel, IsRefund:
		e.OrderID = c.id(OrderID, d.Values[OrderID], !r.File || kind != IsOrder)
		e.Row = r.File && len(d.Items) == 0 && kind != IsLineUpdate
		if e.Items = c.items(d, &e); len(e.Items) == 0 {
			e.Row = false // it names no product, so there is nothing to add up
		}
		if kind == IsLineUpdate {
			e.LineID = c.id(LineID, d.Values[LineID], true)
		}
		if placed := d.Values[PlacedAt]; (kind == IsOrderUpdate || kind == IsLineUpdate) && !placed.Blank() && c.fault == nil {
			e.PlacedAt, c.fault = r.time(PlacedAt, placed, time.Time{})
		}
		if e.Type == Expired {
			e.Type = Cancelled
		}
	case IsUpdate:
		e.ProductID = c.id(ProductID, d.Values[ProductID], true)
		e.Changes = c.changes(d, &e, r.Calendar)
	}
	if c.fault == nil {
		c.fault = r.Shop.CheckCurrency(&e)
	}
	if c.fault != nil {
		return Event{}, c.fault
	}
	return e, nil
}

// CheckID returns why id cannot be the given field of any event, or nil.
func CheckID(field Field, id string) error {
	var c checker
	c.id(field, Value{Text, id}, true)
	return c.fault
}

// AsID returns v as the rules read an id, and whether they accept it.
func (v Value) AsID() (id string, valid bool) {
	var c checker
	id = c.id(EventID, v, true)
	return id, c.fault == nil
}

// IsName reports whether the rules accept text as a product's name.
func IsName(text string) bool {
	var c checker
	c.text(ProductName, Value{Text, text}, MaxNameBytes)
	return c.fault == nil
}

// checker checks the fields of one draft. It keeps the first fault, so its callers need not test for one after each field.
type checker struct {
	fault  error
	inFile bool
}

func (c *checker) fail(field Field, format string, args ...any) {
	if c.fault == nil {
		c.fault = reject(field, format, args...)
	}
}

func (c *checker) text(field Field, v Value, limit int) string {
	switch {
	case v.Kind == Nested || v.Kind == Bool:
		c.fail(field, "must be text or a number, not %.40s", v.Text)
	case len(v.Text) > limit:
		c.fail(field, "has %d bytes; the limit is %d", len(v.Text), limit)
	case strings.IndexByte(v.Text, 0) >= 0:
		c.fail(field, "holds a NUL byte")
	case !utf8.ValidString(v.Text):
		c.fail(field, "is not UTF-8")
	}
	return v.Text
}

func (c *checker) id(field Field, v Value, required bool) string {
	if v.Blank() {
		if required {
			c.fail(field, "is missing")
		}
		return ""
	}
	if v.Text = spelledAsID(v); v.Kind == Number && !IsDigits(strings.TrimPrefix(v.Text, "-")) {
		c.fail(field, "must be text or an integer, not %.40s", v.Text)
	}
	return c.text(field, v, MaxIDBytes)
}

// spelledAsID allows for encoders that write every number as a float: 101.0 is the id 101.
func spelledAsID(v Value) string {
	if v.Kind == Number {
		if whole, fraction, _ := strings.Cut(v.Text, "."); fraction != "" && strings.Trim(fraction, "0") == "" {
			return whole
		}
	}
	return v.Text
}

// visitor accepts any text or number, since only its hash is stored. Any other value is no visitor.
func visitor(v Value) string {
	if v.Kind != Text && v.Kind != Number {
		return ""
	}
	return spelledAsID(v)
}

func (c *checker) amount(field Field, v Value) ranking.Decimal {
	amount, _, err := ranking.ParseDecimal(strings.TrimSpace(v.Text))
	if err != nil {
		c.fail(field, "%.40q %v", v.Text, err)
	}
	return amount
}

// currency returns the one currency that an event or its items name, or "".
func (c *checker) currency(d *Draft) (code string) {
	name := func(v Value) {
		if v.Blank() {
			return
		}
		named := strings.ToUpper(strings.TrimSpace(v.Text))
		switch {
		case !IsCurrency(named):
			c.fail(Currency, "must be a code of three letters such as EUR, not %.40q", v.Text)
		case code != "" && named != code:
			c.fail(Currency, "is both %s and %s", code, named)
		}
		code = named
	}
	name(d.Values[Currency])
	for i := range d.Items {
		name(d.Items[i][Currency])
	}
	return code
}

// IsDigits reports whether text is one or more of the digits 0 to 9, and nothing else.
func IsDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}
