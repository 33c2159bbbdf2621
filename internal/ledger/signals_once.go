package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/fingerprint"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// markedSignal is a view, or the like, that has an id or a visitor by which a repeat can be told.
type markedSignal struct {
	prints [2]fingerprint.Print // of the id and of the visit, which hold within the hour
	hour   ranking.Hour
	id     string
	// A signal that names no time takes that of its arrival, so its repeat may fall in any hour. Its id gets a row in view_ids.
	timeless bool
	product  int32
	where    spot
}

func mark(e *event.Event, hour ranking.Hour, product int32, where spot) markedSignal {
	s := markedSignal{hour: hour, product: product, where: where}
	if e.ID != "" {
		s.id, s.timeless = idWithin(e.Type, e.ID), e.Timeless
		s.prints[0] = fingerprint.Of(s.id)
	}
	if e.Visitor != "" {
		s.prints[1] = fingerprint.Of(string(e.Type), e.Visitor, e.ProductID, string(e.Segment))
	}
	return s
}

// idWithin returns an id as view_ids has it. It makes a repeat only within its signal.
func idWithin(signal event.Type, id string) string {
	if signal == event.Viewed {
		return id
	}
	return string(signal) + "\x1f" + id
}

// countOnce counts the signals that are no repeats. Their prints must be under the shop's key.
func (c *change) countOnce(ctx context.Context, source Source, signals []markedSignal, products []cells.Product, seriesOf renumber, outcome *facts.Outcome) error {
	if len(signals) == 0 {
		return nil
	}
	var repeats signalRepeats
	noteRepeat := func(s *markedSignal, owner Source) {
		outcome.Duplicates++
		if owner != Kafka && owner != source {
			if series, found := seriesOf(s.where.series); found {
				repeats.add(s, series, owner, products[s.product])
			}
		}
	}
	signals, err := c.withNewIDs(ctx, source, signals, noteRepeat)
	if err != nil {
		return err
	}

	uses := map[ranking.Hour]*hourUse{}
	for i := range signals {
		use := uses[signals[i].hour]
		if use == nil {
			use = new(hourUse)
			uses[signals[i].hour] = use
		}
		use.signals++
		for _, p := range signals[i].prints {
			use.needsPage[p.Page()] = use.needsPage[p.Page()] || p != (fingerprint.Print{})
		}
	}
	if err := c.readSeen(ctx, uses); err != nil {
		return err
	}
	counted := signalLists{}
	for i := range signals {
		s := &signals[i]
		if owner, isRepeat := uses[s.hour].take(s, source); isRepeat {
			s.id = ""
			noteRepeat(s, owner)
		} else {
			counted.add(s.where, s.product)
		}
	}
	c.countSignals(counted, products, seriesOf)
	repeats.queue(&c.writes, source)
	return c.storeSeen(ctx, source, uses)
}

// take adds a signal's new prints to the hour, and leaves it those that were there. Of two owners it returns the one that an undo cannot take away.
func (u *hourUse) take(s *markedSignal, source Source) (owner Source, isRepeat bool) {
	for i, p := range s.prints {
		if p == (fingerprint.Print{}) {
			continue
		}
		if first, isNew := u.add(p, source); isNew {
			u.added, s.prints[i] = p.Append(u.added), fingerprint.Print{}
		} else if !isRepeat || first == Kafka || first == source {
			owner, isRepeat = first, true
		}
	}
	return owner, isRepeat
}

// withNewIDs takes out the signals that repeat an id in view_ids, and stores the ids of the other timeless ones.
// There is one writer at a time, so it can look first and then COPY, with no conflicts to handle.
func (c *change) withNewIDs(ctx context.Context, source Source, signals []markedSignal, noteRepeat func(*markedSignal, Source)) ([]markedSignal, error) {
	var ids []string
	for i := range signals {
		if s := &signals[i]; s.timeless || c.hasHourlessIDs && s.id != "" {
			ids = append(ids, s.id)
		}
	}
	if len(ids) == 0 {
		return signals, nil
	}
	slices.Sort(ids) // so that the index is descended once for many

	type storedID struct {
		owner    Source
		hourless bool
	}
	var (
		stored         = map[string]storedID{}
		id             string
		found          storedID
		recent         bool
		expired, added []string
	)
	rows, _ := c.tx.Query(ctx, `
		select id, source, coalesce(seen_at <= (select hourless_ids_until from ledger_head), false), seen_at > now() - $2::interval
		from view_ids where id = any($1)`, ids, c.ledger.shop.ViewIDsKept)
	if _, err := pgx.ForEachRow(rows, []any{&id, &found.owner, &found.hourless, &recent}, func() error {
		if recent {
			stored[id] = found
		} else {
			expired = append(expired, id)
		}
		return nil
	}); err != nil {
		return nil, fmt.Errorf("look up view ids: %w", err)
	}
	signals = slices.DeleteFunc(signals, func(s markedSignal) bool {
		found, isStored := stored[s.id]
		switch {
		case isStored && (s.timeless || found.hourless):
			noteRepeat(&s, found.owner)
			return true
		case s.timeless:
			stored[s.id], added = storedID{owner: source}, append(added, s.id)
		}
		return false
	})

	if len(expired) > 0 {
		if _, err := c.tx.Exec(ctx, `delete from view_ids where id = any($1)`, expired); err != nil {
			return nil, fmt.Errorf("forget view ids: %w", err)
		}
	}
	slices.Sort(added)
	row := []any{nil, int32(source)}
	return signals, c.copyRows(ctx, "view_ids", []string{"id", "source"}, len(added), func(i int) []any { row[0] = added[i]; return row })
}
