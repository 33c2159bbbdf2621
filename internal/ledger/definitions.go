package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Definitions are a shop's currency, signals, weights, segments and lists. They say how its events are read and its counts
// are ranked. They are never changed once they are shared.
type Definitions struct {
	event.Shop
	Weights  ranking.Weights
	Segments *ranking.Segments
	Lists    ranking.Lists

	version Version
}

// Counts reports whether a series exists: neither its signal nor its segment has been removed.
func (d *Definitions) Counts(series ranking.Series) bool {
	return (series.Combination() == ranking.WholeShop || d.Segments.Kept(series.Combination()) != "") &&
		slices.Contains(d.Signals.Numbers(), series.Signal())
}

// Series returns the series of some signals whose counts add up to those of a filter.
func (d *Definitions) Series(segment ranking.Filter, signals ...ranking.SignalNumber) (series []ranking.Series) {
	for _, combination := range d.Segments.Select(segment) {
		for _, signal := range signals {
			series = append(series, ranking.SeriesOf(signal, combination))
		}
	}
	return series
}

// WholeShop returns every series of the whole shop.
func (d *Definitions) WholeShop() []ranking.Series { return d.Series("", d.Signals.Numbers()...) }

// allSeries returns every series, of the whole shop and of each combination.
func (d *Definitions) allSeries() []ranking.Series {
	series := d.WholeShop()
	for _, combination := range d.Segments.All() {
		for _, signal := range d.Signals.Numbers() {
			if combination.Kept != "" {
				series = append(series, ranking.SeriesOf(signal, combination.Number))
			}
		}
	}
	return series
}

// Definitions returns the present definitions.
func (l *Ledger) Definitions(ctx context.Context) (*Definitions, error) {
	head, err := l.Head(ctx)
	if err != nil {
		return nil, err
	}
	return l.definitionsAt(ctx, l.pool, head)
}

// definitionsAt reads the definitions only if those that were read last are not the head's.
func (l *Ledger) definitionsAt(ctx context.Context, db Querier, head Head) (*Definitions, error) {
	if known := l.definitions.Load(); known != nil && known.version == head.DefinitionsVersion && known.Currency == head.currency {
		return known, nil
	}
	d, err := readDefinitions(ctx, db)
	if err != nil {
		return nil, fmt.Errorf("read the shop's definitions: %w", err)
	}
	l.definitions.Store(d)
	return d, nil
}

type storedSignal struct {
	Number    ranking.SignalNumber
	Name      string
	EventType string `json:"event_type"`
	Own       bool
}

type storedCombination struct {
	Number      ranking.Combination
	Given, Kept map[string]string
}

func readDefinitions(ctx context.Context, db Querier) (*Definitions, error) {
	var (
		d            Definitions
		signals      []storedSignal
		combinations []storedCombination
		lists        ranking.Lists
	)
	rows, _ := db.Query(ctx, `
		select definitions_version, coalesce(currency, ''), weights, array(select distinct currency from rates order by 1),
		       (select json_agg(s order by own, number) from signals s where not removed), (select json_agg(c) from segment_combinations c),
		       (select json_agg(recipe order by name) from lists)
		from ledger_head`)
	if _, err := pgx.ForEachRow(rows, []any{&d.version, &d.Currency, &d.Weights, &d.Rated, &signals, &combinations, &lists}, func() error { return nil }); err != nil {
		return nil, err
	}
	d.Signals = slices.DeleteFunc(slices.Clone(ranking.BuiltInSignals), func(s ranking.Signal) bool { return !s.Core })
	for _, stored := range signals {
		signal := ranking.Signal{Name: stored.Name, EventType: stored.EventType, Own: stored.Own, Number: stored.Number}
		if builtIn, found := ranking.BuiltInSignals.OfEventType(stored.EventType); found && !stored.Own {
			signal.DefaultWeight = builtIn.DefaultWeight
		}
		d.Signals = append(d.Signals, signal)
	}
	d.Weights, d.Segments = d.Signals.Weights(d.Weights), ranking.NewSegments()
	for _, c := range combinations {
		d.Segments.Add(ranking.Numbered{Number: c.Number, Given: ranking.SegmentOf(c.Given), Kept: ranking.SegmentOf(c.Kept)})
	}
	d.Lists = ranking.BuiltInLists
	for _, list := range lists {
		d.Lists = d.Lists.With(list)
	}
	return &d, nil
}

// dropSeries deletes the counts of series that no longer exist.
func (c *change) dropSeries(gone func(ranking.Series) bool) {
	series := slices.DeleteFunc(c.allSeries(), func(s ranking.Series) bool { return !gone(s) })
	// The cursors go first: that waits for any upkeep of these series.
	for _, table := range [...]string{"upkeep_cursors", "buckets", "journal", "packed_counts", "folds"} {
		c.writes.Queue(`delete from `+table+` where series = any($1)`, series)
	}
}
