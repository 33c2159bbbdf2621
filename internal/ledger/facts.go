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

// reviseFacts gives revise the stored facts of each id, and stores what it returns instead.
func (c *change) reviseFacts(ctx context.Context, table factsTable, ids []string, revise func(id string, stored []byte) (facts.Stored, error)) error {
	if len(ids) == 0 {
		return nil
	}
	slices.Sort(ids)
	stored := map[string][]byte{}
	var (
		id      string
		encoded []byte
	)
	rows, _ := c.tx.Query(ctx, `select id, facts from `+string(table)+` where id = any($1)`, ids)
	if _, err := pgx.ForEachRow(rows, []any{&id, &encoded}, func() error { stored[id] = encoded; return nil }); err != nil {
		return fmt.Errorf("read %s: %w", table, err)
	}

	var (
		changed, emptied, sources []string
		written                   [][]byte
	)
	for _, id := range ids {
		switch revised, err := revise(id, stored[id]); {
		case err != nil:
			return fmt.Errorf("revise %s of %q: %w", table, id, err)
		case bytes.Equal(revised.Bytes, stored[id]):
		case len(revised.Bytes) == 0:
			emptied = append(emptied, id)
		default:
			changed, sources, written = append(changed, id), append(sources, withCommas(revised.Files)), append(written, revised.Bytes)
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

// withCommas is how lists of different lengths fit in one array parameter.
func withCommas(sources []Source) string {
	numbers := make([]string, len(sources))
	for i, source := range sources {
		numbers[i] = strconv.Itoa(int(source))
	}
	return strings.Join(numbers, ",")
}
