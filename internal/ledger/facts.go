package ledger

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// factsTable holds, for each id, everything that any source has said of it.
type factsTable string

const (
	orderFacts   factsTable = "order_facts"
	catalogFacts factsTable = "catalog_facts"
)

// reviseFacts gives revise the stored facts of each id to read, and stores what it writes instead.
func (c *change) reviseFacts(ctx context.Context, table factsTable, ids []string, revise func(id string, stored *factReader, revised *factWriter)) error {
	if len(ids) == 0 {
		return nil
	}
	slices.Sort(ids)
	stored := map[string][]byte{}
	var (
		id    string
		facts []byte
	)
	rows, _ := c.tx.Query(ctx, `select id, facts from `+string(table)+` where id = any($1)`, ids)
	if _, err := pgx.ForEachRow(rows, []any{&id, &facts}, func() error { stored[id] = facts; return nil }); err != nil {
		return fmt.Errorf("read %s: %w", table, err)
	}

	var (
		changed, emptied, sources []string
		written                   [][]byte
	)
	for _, id := range ids {
		reader, writer := factReader{rest: stored[id]}, factWriter{}
		revise(id, &reader, &writer)
		switch {
		case reader.damaged:
			return fmt.Errorf("read %s of %q: %w", table, id, errDamagedFacts)
		case bytes.Equal(writer.bytes, stored[id]):
		case len(writer.bytes) == 0:
			emptied = append(emptied, id)
		default:
			changed, sources, written = append(changed, id), append(sources, writer.files()), append(written, writer.bytes)
		}
	}
	c.writes.Queue(`
		insert into `+string(table)+` (id, sources, facts)
		select id, string_to_array(nullif(sources, ''), ',')::integer[], facts from unnest($1::text[], $2::text[], $3::bytea[]) f (id, sources, facts)
		on conflict (id) do update set sources = excluded.sources, facts = excluded.facts`, changed, sources, written)
	if len(emptied) > 0 {
		c.writes.Queue(`delete from `+string(table)+` where id = any($1)`, emptied)
	}
	return nil
}

var errDamagedFacts = errors.New("the stored facts are damaged")

// factWriter writes facts in their stored format: each is a kind and a source, then its own varints.
type factWriter struct {
	bytes   []byte
	sources []Source
}

func (w *factWriter) fact(kind int64, source Source) {
	w.ints(kind, int64(source))
	if source != Kafka && !slices.Contains(w.sources, source) {
		w.sources = append(w.sources, source)
	}
}

func (w *factWriter) ints(values ...int64) {
	for _, n := range values {
		w.bytes = binary.AppendVarint(w.bytes, n)
	}
}

func (w *factWriter) wide(n ranking.Int128) { w.ints(n.Hi, int64(n.Lo)) }

func (w *factWriter) text(s string) {
	w.ints(int64(len(s)))
	w.bytes = append(w.bytes, s...)
}

// files lists the sources other than Kafka, with commas.
func (w *factWriter) files() string {
	numbers := make([]string, len(w.sources))
	for i, source := range w.sources {
		numbers[i] = strconv.Itoa(int(source))
	}
	return strings.Join(numbers, ",")
}

type factReader struct {
	rest    []byte
	damaged bool
}

func (r *factReader) more() bool { return len(r.rest) > 0 }

func (r *factReader) fail() { r.rest, r.damaged = nil, true }

func (r *factReader) fact() (kind int64, source Source) { return r.int(), Source(r.int()) }

func (r *factReader) int() int64 {
	n, size := binary.Varint(r.rest)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

func (r *factReader) wide() ranking.Int128 { return ranking.Int128{Hi: r.int(), Lo: uint64(r.int())} }

func (r *factReader) text() string {
	size := r.int()
	if size < 0 || size > int64(len(r.rest)) {
		r.fail()
		return ""
	}
	s := string(r.rest[:size])
	r.rest = r.rest[size:]
	return s
}
