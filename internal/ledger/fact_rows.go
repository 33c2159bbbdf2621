package ledger

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/facts"
)

// factsTable holds the facts of each order or of each product, by id.
type factsTable string

const (
	orderFacts   factsTable = "order_facts"
	catalogFacts factsTable = "catalog_facts"
)

// loadFacts sorts some ids, and returns the stored facts of each.
func (c *change) loadFacts(ctx context.Context, table factsTable, ids []string) ([][]byte, error) {
	slices.Sort(ids)
	var (
		stored  = make([][]byte, len(ids))
		id      string
		encoded []byte
	)
	rows, _ := c.tx.Query(ctx, `select id, facts from `+string(table)+` where id = any($1)`, ids)
	if _, err := pgx.ForEachRow(rows, []any{&id, &encoded}, func() error {
		at, _ := slices.BinarySearch(ids, id)
		stored[at] = encoded
		return nil
	}); err != nil {
		return nil, fmt.Errorf("read %s: %w", table, err)
	}
	return stored, nil
}

func (table factsTable) damaged(id string, err error) error {
	return fmt.Errorf("read %s of %q: %w", table, id, err)
}

// factRows are the changes to a factsTable.
type factRows struct {
	// The rows that changed, by column.
	ids, sources []string
	facts        [][]byte

	added   [][]any
	emptied []string // the ids of the rows to delete
}

func (r *factRows) add(id string, stored []byte, revised facts.Stored) {
	switch {
	case bytes.Equal(revised.Bytes, stored):
	case len(revised.Bytes) == 0:
		r.emptied = append(r.emptied, id)
	case stored == nil:
		r.added = append(r.added, []any{id, revised.Files, revised.Bytes})
	default:
		r.ids, r.sources, r.facts = append(r.ids, id), append(r.sources, withCommas(revised.Files)), append(r.facts, revised.Bytes)
	}
}

func (c *change) storeFacts(ctx context.Context, table factsTable, r *factRows) error {
	if len(r.ids) > 0 {
		c.writes.Queue(`
		insert into `+string(table)+` (id, sources, facts)
		select id, string_to_array(nullif(sources, ''), ',')::integer[], facts from unnest($1::text[], $2::text[], $3::bytea[]) f (id, sources, facts)
		on conflict (id) do update set sources = excluded.sources, facts = excluded.facts`, r.ids, r.sources, r.facts)
	}
	if len(r.emptied) > 0 {
		c.writes.Queue(`delete from `+string(table)+` where id = any($1)`, r.emptied)
	}
	return c.copyRows(ctx, string(table), []string{"id", "sources", "facts"}, len(r.added), func(i int) []any { return r.added[i] })
}

// withCommas joins sources into one text, which is how lists of different lengths fit in one array parameter.
func withCommas(sources []Source) string {
	numbers := make([]string, len(sources))
	for i, source := range sources {
		numbers[i] = strconv.Itoa(int(source))
	}
	return strings.Join(numbers, ",")
}
