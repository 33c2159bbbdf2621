package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// AddSignal makes events of a type count under a name, as views do. Its weight is 0 until it is set.
func (l *Ledger) AddSignal(ctx context.Context, name, eventType, actor string) error {
	_, err := l.change(ctx, func(c *change) error {
		if err := event.CheckID(event.EventType, eventType); err != nil {
			return Invalid{err}
		}
		if err := c.Signals.CheckNew(name, eventType); err != nil {
			return Invalid{err}
		}
		if _, err := c.KindOf(eventType); err == nil {
			return Invalid{fmt.Errorf("%s is an event type with rules of its own", eventType)}
		}
		c.addSignal(ranking.Signal{Name: name, EventType: eventType, Own: true})
		c.record(actor, "signal", fmt.Sprintf("add %s for %s", name, eventType))
		return nil
	})
	return err
}

func (c *change) addSignal(s ranking.Signal) {
	c.writes.Queue(`insert into signals select coalesce(max(number), 0) + 1, $1, $2, $3 from signals`, s.Name, s.EventType, s.Own)
	c.stampDefinitions()
}

// addBuiltInSignals gives a number to each built-in signal that the shop lacks. One whose name or
// event type the shop took before a release built it in stays the shop's own.
func (l *Ledger) addBuiltInSignals(ctx context.Context) error {
	lacking := func(d *Definitions) ranking.Signals {
		return slices.DeleteFunc(ranking.BuiltInSignals.NonCore(), func(builtIn ranking.Signal) bool {
			return slices.ContainsFunc(d.Signals, func(s ranking.Signal) bool { return s.Name == builtIn.Name || s.EventType == builtIn.EventType })
		})
	}
	d, err := l.Definitions(ctx)
	if err != nil || len(lacking(d)) == 0 {
		return err
	}
	_, err = l.change(ctx, func(c *change) error {
		for _, s := range lacking(c.Definitions) {
			c.addSignal(s)
		}
		return nil
	})
	return err
}

// RemoveSignal deletes one of the shop's own signals, with its weight and all its counts.
func (l *Ledger) RemoveSignal(ctx context.Context, name string, mode Mode, actor string) error {
	_, err := l.correct(ctx, mode, func(c *change, _ *Removed) error {
		at := slices.IndexFunc(c.Signals, func(s ranking.Signal) bool { return s.Name == name && s.Own })
		if at < 0 {
			return Invalid{fmt.Errorf("the shop has added no signal called %q", name)}
		}
		number, weights := c.Signals[at].Number, maps.Clone(c.Weights)
		delete(weights, name)
		c.writes.Queue(`update signals set removed = true where number = $1`, int(number))
		c.writes.Queue(`delete from view_ids where starts_with(id, $1)`, storedViewID(event.Type(c.Signals[at].EventType), ""))
		c.dropSeries(func(s ranking.Series) bool { return s.Signal() == number })
		c.setWeights(weights)
		c.record(actor, "signal", "remove "+name)
		return nil
	})
	return err
}
