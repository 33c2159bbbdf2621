package sheet

import (
	"errors"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// DateOrder says how 01/02/2026 is read. As a clue, it may hold both orders.
type DateOrder uint8

// The orders.
const (
	DayFirst DateOrder = 1 << iota
	MonthFirst
)

// DecimalMark says how 1,234 and 1.234 are read. As a clue, it may hold both marks.
type DecimalMark uint8

// The marks.
const (
	Point DecimalMark = 1 << iota
	Comma
)

// Spelling is how a file writes dates and numbers. Zero is "not known".
type Spelling struct {
	Dates   DateOrder
	Decimal DecimalMark
}

// Add gathers clues.
func (s *Spelling) Add(clues Spelling) {
	s.Dates, s.Decimal = s.Dates|clues.Dates, s.Decimal|clues.Decimal
}

// Errors for a value that reads two ways while the spelling is not known.
var (
	ErrAmbiguousDate   = errors.New("may have the day or the month first")
	ErrAmbiguousNumber = errors.New("may have a decimal mark or a thousands separator")
)

// Values reads the dates and numbers of one file. It is for one goroutine.
type Values struct {
	Calendar ranking.Calendar
	Known    Spelling
	// Clues are what the values that read only one way have shown.
	Clues Spelling
	// Stored is that of the row which is being read.
	Stored Stored

	lastDate string // the rows of an order share their time
	lastTime time.Time
}

// Flag respells a yes or a no as true or false. Anything else comes back as it is.
func Flag(text string) string {
	switch strings.ToLower(text) {
	case "true", "yes", "y":
		return "true"
	case "false", "no", "n":
		return "false"
	}
	return text
}
