package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// admitSegments numbers the segments that are new to the shop, as far as it has room for them.
func (c *change) admitSegments(ctx context.Context, source Source, segments []ranking.Segment) error {
	var (
		named   []ranking.Combination
		refusal error
		shared  = c.Definitions
	)
	for _, segment := range segments {
		if number := c.Segments.Number(segment); number != ranking.WholeShop {
			named = append(named, number)
			continue
		}
		if err := c.Segments.CheckRoom(segment); err != nil {
			refusal = err
			continue
		}
		added := ranking.Numbered{Given: segment, Kept: segment}
		if err := c.tx.QueryRow(ctx, `insert into segment_combinations (given, kept) values ($1, $1) returning number`, segment.Values()).Scan(&added.Number); err != nil {
			return fmt.Errorf("add segment: %w", err)
		}
		if c.Definitions == shared { // others hold it, so this change works on a copy
			c.Definitions = new(*shared)
			c.Segments, c.delta.definitions = shared.Segments.Clone(), c.Definitions
			c.stampDefinitions()
		}
		c.Segments.Add(added)
		named = append(named, added.Number)
	}
	if len(named) > 0 {
		c.writes.Queue(`insert into named_combinations select $1, unnest($2::integer[]) on conflict do nothing`, source, named)
	}
	if refusal != nil {
		c.writes.Queue(`update ledger_head set segment_refused_at = now(), segment_refusal = $1`, refusal.Error())
	}
	return nil
}

// SegmentRefusal says when an event last named a segment past the shop's limits, and why it did not fit.
type SegmentRefusal struct {
	At    time.Time `json:"at"`
	Cause string    `json:"cause"`
}

// SegmentRefusal returns the last refusal since a segment was removed, if there was one in the last day.
func (l *Ledger) SegmentRefusal(ctx context.Context) (*SegmentRefusal, error) {
	rows, _ := l.pool.Query(ctx, `select segment_refused_at, segment_refusal from ledger_head where segment_refused_at > now() - interval '1 day'`)
	found, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[SegmentRefusal])
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// RemoveSegment takes a label out of every combination, or all labels of its name if it has no value. What was counted
// under it stays in the whole shop, and under the combination's other labels. It returns how many combinations had it.
func (l *Ledger) RemoveSegment(ctx context.Context, label ranking.Label, mode Mode, actor string) (combinations int, err error) {
	_, err = l.correct(ctx, mode, func(c *change, _ *Removed) error {
		combinations = c.removeLabels(func(_ ranking.Combination, l ranking.Label) bool {
			return l.Name == label.Name && (label.Value == "" || l.Value == label.Value)
		})
		if combinations == 0 {
			return Invalid{fmt.Errorf("the shop has no segment %s: see shelfrank segments list", label)}
		}
		c.record(actor, "segment", "remove "+label.String())
		return nil
	})
	return combinations, err
}

// removeLabels takes labels out of combinations, drops the counts of those that have none left, and returns how many it changed.
func (c *change) removeLabels(remove func(ranking.Combination, ranking.Label) bool) (changed int) {
	emptied := map[ranking.Combination]bool{}
	for _, combination := range c.Segments.All() {
		labels := slices.DeleteFunc(slices.Collect(combination.Kept.Labels()), func(l ranking.Label) bool { return remove(combination.Number, l) })
		if kept := ranking.NewSegment(labels...); kept != combination.Kept {
			changed++
			emptied[combination.Number] = kept == ""
			c.writes.Queue(`update segment_combinations set kept = $2 where number = $1`, combination.Number, kept.Values())
		}
	}
	if changed > 0 {
		c.dropSeries(func(s ranking.Series) bool { return emptied[s.Combination()] })
		c.writes.Queue(`update ledger_head set segment_refused_at = null, segment_refusal = null`)
		c.stampDefinitions()
	}
	return changed
}

// removeSegments removes the combinations that no other source has named, once all else of the source is withdrawn.
func (c *change) removeSegments(ctx context.Context, source Source) error {
	rows, _ := c.tx.Query(ctx, `
		with own as (delete from named_combinations where source = $1 returning combination)
		select combination from own where not exists (select from named_combinations where combination = own.combination and source <> $1)`, source)
	unused, err := pgx.CollectRows(rows, pgx.RowTo[ranking.Combination])
	if err != nil {
		return fmt.Errorf("remove segments: %w", err)
	}
	c.removeLabels(func(number ranking.Combination, _ ranking.Label) bool { return slices.Contains(unused, number) })
	return nil
}
