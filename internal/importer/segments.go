package importer

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// SegmentCounter counts events by segment. It keeps one segment more than a shop can have, which is enough to refuse them.
type SegmentCounter map[ranking.Segment]int

func (c *SegmentCounter) add(segment ranking.Segment, count int) {
	if *c == nil {
		*c = SegmentCounter{}
	}
	if len(*c) <= ranking.MaxCombinations || (*c)[segment] > 0 {
		(*c)[segment] += count
	}
}

// ByName returns, for each name, how many events have each value.
func (c SegmentCounter) ByName() map[string]Counter {
	names := map[string]Counter{}
	for segment, count := range c {
		for l := range segment.Labels() {
			if names[l.Name] == nil {
				names[l.Name] = Counter{}
			}
			names[l.Name][l.Value] += count
		}
	}
	return names
}

// checkRoom refuses files whose segments do not all fit beside those that the shop has, and those that unfinished imports will bring.
func (im *Importer) checkRoom(ctx context.Context, tx pgx.Tx, jobs []*job) error {
	// In this order, an import that ends meanwhile is seen by one read or the other.
	rows, _ := tx.Query(ctx, `select distinct unnest(segments) from import_files where state = 'started' order by 1`)
	coming, err := pgx.CollectRows(rows, pgx.RowTo[ranking.Segment])
	if err != nil {
		return fmt.Errorf("read the segments of unfinished imports: %w", err)
	}
	shop, err := im.Ledger.Definitions(ctx)
	if err != nil {
		return err
	}
	after, number := shop.Segments.Clone(), ranking.WholeShop
	admit := func(segment ranking.Segment) error {
		if after.Number(segment) != ranking.WholeShop {
			return nil
		}
		if err := after.CheckRoom(segment); err != nil {
			return err
		}
		number-- // below all that the ledger gives out
		after.Add(ranking.Numbered{Number: number, Given: segment, Kept: segment})
		return nil
	}
	for _, segment := range coming {
		_ = admit(segment) // if live events have taken its room, that is not these files' fault
	}
	counting := ""
	if number != ranking.WholeShop {
		counting = ", counting those of unfinished imports"
	}
	for _, j := range jobs {
		for _, segment := range slices.Sorted(maps.Keys(j.Segments)) {
			if err := admit(segment); err != nil {
				return fmt.Errorf("%s: %w%s; nothing was booked. Read fewer names or values as segments, or make room with shelfrank segments remove", j.name, err, counting)
			}
		}
	}
	return nil
}

// disjoint reports whether no event can be in both segments, because they give one name different values.
func disjoint(a, b ranking.Segment) bool {
	others := b.Values()
	for l := range a.Labels() {
		if other, named := others[l.Name]; named && other != l.Value {
			return true
		}
	}
	return false
}
