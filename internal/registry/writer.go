package registry

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/unscaled"
)

var (
	errCutShort = errors.New("it is cut short, or does not fit the schema")
	errTooLarge = fmt.Errorf("as JSON it passes the limit of %d bytes", event.MaxBytes)
	errTooDeep  = fmt.Errorf("it nests deeper than %d levels", event.MaxNesting)
)

// writer builds the JSON of one record. It keeps the first error, after which out means nothing.
type writer struct {
	out   []byte
	err   error
	depth int

	in     []byte      // Avro: what is left to read
	fields []wireField // Protobuf: those of the messages that are open, the innermost last
}

func (w *writer) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// ok is asked in every loop, since a few bytes can stand for any number of empty values.
func (w *writer) ok() bool {
	if len(w.out) > event.MaxBytes {
		w.fail(errTooLarge)
	}
	return w.err == nil
}

// open starts an object or an array. Each element of it is followed by a comma.
func (w *writer) open(bracket byte) {
	if w.depth++; w.depth > event.MaxNesting {
		w.fail(errTooDeep)
	}
	w.out = append(w.out, bracket)
}

func (w *writer) comma() { w.out = append(w.out, ',') }

func (w *writer) close(bracket byte) {
	w.depth--
	if last := &w.out[len(w.out)-1]; *last == ',' {
		*last = bracket
	} else {
		w.out = append(w.out, bracket)
	}
}

func (w *writer) raw(json string) { w.out = append(w.out, json...) }
func (w *writer) int(n int64)     { w.out = strconv.AppendInt(w.out, n, 10) }
func (w *writer) uint(n uint64)   { w.out = strconv.AppendUint(w.out, n, 10) }
func (w *writer) bool(b bool)     { w.out = strconv.AppendBool(w.out, b) }

func (w *writer) float(f float64, bits int) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		w.out = fmt.Appendf(w.out, `"%v"`, f)
	} else {
		w.out = strconv.AppendFloat(w.out, f, 'f', -1, bits)
	}
}

// text leaves bytes that are not UTF-8 as they are, so that the record is rejected as a JSON one would be.
func (w *writer) text(s []byte) {
	w.out = append(w.out, '"')
	out, plain := w.out, 0
	for i, c := range s {
		if c < ' ' {
			out, plain = fmt.Appendf(append(out, s[plain:i]...), `\u%04x`, c), i+1
		} else if c == '"' || c == '\\' {
			out, plain = append(append(out, s[plain:i]...), '\\'), i
		}
	}
	w.out = append(append(out, s[plain:]...), '"')
}

func (w *writer) bytes(b []byte) {
	w.out = append(base64.StdEncoding.AppendEncode(append(w.out, '"'), b), '"')
}

func (w *writer) time(at time.Time, layout string) {
	w.out = append(at.UTC().AppendFormat(append(w.out, '"'), layout), '"')
}

func (w *writer) decimal(integer []byte, scale int) {
	var err error
	if w.out, err = unscaled.Append(w.out, integer, scale); err != nil {
		w.fail(err)
	}
}

// quoted returns a name as a JSON string.
func quoted(name string) string {
	var w writer
	w.text([]byte(name))
	return string(w.out)
}
