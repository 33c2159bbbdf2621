package facts_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

var start = time.Date(2026, 4, 1, 12, 0, 0, 0, time.UTC)

// shop numbers its segments against the order of their texts, so that a rule which went by numbers would show.
var shop = facts.Shop{
	Products: map[string]cells.Product{"A": 1, "B": 2, "C": 3},
	Currency: "GBP",
	Segments: ranking.NewSegments(
		ranking.Numbered{Number: 1, Given: "market:fr", Kept: "market:fr"},
		ranking.Numbered{Number: 2, Given: "market:de", Kept: "market:de"}),
}

func onDay(day int) time.Time { return start.AddDate(0, 0, day) }

// sourcedEvent is an event and its source. Each source but Kafka is a file, whose events are rows.
type sourcedEvent struct {
	source facts.Source
	event  *event.Event
}

func parse(day int, eventType event.Type, fields string) sourcedEvent {
	calendar, _ := ranking.NewCalendar("UTC") // it always exists
	rules := event.Rules{Calendar: calendar, Now: onDay(100)}
	e, err := rules.Parse(fmt.Sprintf(`{"eventType":%q,%s}`, eventType, fields), onDay(day))
	if err != nil {
		panic(fmt.Sprint(fields, ": ", err))
	}
	return sourcedEvent{facts.Kafka, &e}
}

func (s sourcedEvent) with(change func(*event.Event)) sourcedEvent {
	s.event = new(*s.event)
	change(s.event)
	return s
}

func (s sourcedEvent) from(source facts.Source) sourcedEvent {
	s.source = source
	return s.with(func(e *event.Event) { e.Row = source != facts.Kafka })
}

func (s sourcedEvent) in(segment ranking.Segment) sourcedEvent {
	return s.with(func(e *event.Event) { e.Segment = segment })
}

func (s sourcedEvent) paidIn(currency string) sourcedEvent {
	return s.with(func(e *event.Event) { e.Currency = currency })
}

func (s sourcedEvent) String() string { return fmt.Sprintf("source %d: %+v\n", s.source, *s.event) }

func without(source facts.Source, all []sourcedEvent) []sourcedEvent {
	return slices.DeleteFunc(slices.Clone(all), func(s sourcedEvent) bool { return s.source == source })
}

// spell gives counts as "A day 0 market:de: 1 2 20", with the orders, units and revenue.
func spell(counts ...facts.Count) string {
	var lines []string
	for _, c := range counts {
		place := fmt.Sprintf("%c day %d %s", 'A'+c.Product-1, time.Unix(0, c.At).Sub(start)/(24*time.Hour), shop.Segments.Kept(c.Series.Combination()))
		lines = append(lines, fmt.Sprintf("%s: %d %d %s", strings.TrimSpace(place), c.Counts.Orders, c.Counts.Units, c.Counts.Revenue.Decimal(4)))
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

// forSeeds stops at the first seed that fails, and names it.
func forSeeds(t *testing.T, check func(*rand.Rand)) {
	for seed := range uint64(1000) {
		if check(rand.New(rand.NewPCG(seed, 0))); t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func shuffled[T any](random *rand.Rand, list []T) []T {
	list = slices.Clone(list)
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// batches cuts events into runs of one source, with up to size in each.
func batches(all []sourcedEvent, size int, apply func(facts.Source, []*event.Event)) {
	var run []*event.Event
	for i, s := range all {
		if run = append(run, s.event); len(run) == size || i+1 == len(all) || all[i+1].source != s.source {
			apply(s.source, run)
			run = nil
		}
	}
}
