package importer

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/sheet"
)

// Kind is what an import's files hold.
type Kind string

// The kinds of import.
const (
	Events   Kind = "events"
	Products Kind = "products"
)

// Settlement says what stands when two files disagree on an order.
type Settlement uint8

// The settlements.
const (
	Refuse  Settlement = iota
	Replace            // the later file has the order as it now stands
	Keep               // of each product the earlier sale stands, then the larger
)

// Request describes an import.
type Request struct {
	Kind     Kind
	Files    []string         // "-" is standard input
	Mapping  *mapping.Mapping // nil for shelfrank's own fields
	Table    sheet.Options
	Spelling sheet.Spelling // what is not given is taken from the files

	From, Until   time.Time // inclusive and exclusive; zero for no cut
	SkipFree      bool
	AllowOverlap  bool
	DryRun        bool
	Settlement    Settlement
	OrderPrefixes map[string]string // by file, for all its order ids
	Complete      bool              // the files are the whole catalog

	// Progress, if set, is told of each stage and its size. What it returns is told of each step, from any goroutine.
	Progress func(stage string, total int64) (advance func(int64))
}

func (q *Request) progress(stage string, total int64) func(int64) {
	if q.Progress == nil {
		return func(int64) {}
	}
	return q.Progress(stage, total)
}

// fingerprint is equal for requests that read the same events from the same bytes.
// It is a digest, and after a space the labels that every event is given, if there are any.
func (q *Request) fingerprint() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %d %q %d %d %t", q.Mapping.Fingerprint(),
		q.Table.Encoding, q.Table.Delimiter, q.Table.Header, q.Spelling.Dates, q.Spelling.Decimal, q.SkipFree))
	return strings.TrimSuffix(hex.EncodeToString(sum[:])+" "+string(q.Mapping.FixedSegment()), " ")
}
