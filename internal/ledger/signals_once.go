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
	prints         [2]fingerprint.Print // of the id and of the visit, which hold within the hour
	hour           ranking.Hour
	where          spot
	product        int32
	idStart, idEnd uint32
	// A signal that names no time takes that of its arrival, so its repeat may fall in any hour. Its id gets a row in view_ids.
	timeless bool
}

// markedSignals keep their ids in one text. A backlog brings them by the hundred thousand, and pointers would slow the collector.
type markedSignals struct {
	signals []markedSignal
	ids     []byte
}

func (m *markedSignals) id(s *markedSignal) string { return string(m.ids[s.idStart:s.idEnd]) }

func (m *markedSignals) add(s markedSignal, id string) {
	s.idStart, s.idEnd = uint32(len(m.ids)), uint32(len(m.ids)+len(id))
	m.signals, m.ids = append(m.signals, s), append(m.ids, id...)
}

// mark adds s with what tells e's repeats.
func (m *markedSignals) mark(e *event.Event, s markedSignal) {
	var id string
	if e.ID != "" {
		id = idWithin(e.Type, e.ID)
		s.prints[0], s.timeless = fingerprint.Of(id), e.Timeless
	}
	if e.Visitor != "" {
		s.prints[1] = fingerprint.Of(string(e.Type), e.Visitor, e.ProductID, string(e.Segment))
	}
	m.add(s, id)
}

// idWithin returns an id as view_ids has it. It makes a repeat only within its signal.
func idWithin(signal event.Type, id string) string {
	if signal == event.Viewed {
		return id
	}
	return string(signal) + "\x1f" + id
}

// countOnce counts the signals that are no repeats. Their prints must be under the shop's key. It changes them.
func (c *change) countOnce(ctx context.Context, source Source, marked markedSignals, products []cells.Product, seriesOf renumber, outcome *facts.Outcome) error {
	if len(marked.signals) == 0 {
		return nil
	}
	var repeats signalRepeats
	noteRepeat := func(s *markedSignal, owner Source) {
		outcome.Duplicates++
		if owner != Kafka && owner != source {
			if series, found := seriesOf(s.where.series); found {
				repeats.add(s, marked.id(s), series, owner, products[s.product])
			}
		}
	}
	signals, err := c.withNewIDs(ctx, source, marked, noteRepeat)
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
		for _, p := range signals[i].prints {
			if p != (fingerprint.Print{}) {
				use.needsPage[p.Page()], use.prints = true, use.prints+1
			}
		}
	}
	if err := c.readSeen(ctx, uses); err != nil {
		return err
	}
	for _, use := range uses {
		use.added = make([]byte, 0, use.prints*fingerprint.Size)
	}
	counted := signalLists{}
	for i := range signals {
		if i%warmedAtOnce == 0 {
			warm(uses, signals[i:min(i+warmedAtOnce, len(signals))])
		}
		s := &signals[i]
		if owner, isRepeat := uses[s.hour].take(s, source); isRepeat {
			s.idEnd = s.idStart // view_ids did not have it
			noteRepeat(s, owner)
		} else {
			counted.add(s.where, s.product)
		}
	}
	c.countSignals(counted, products, seriesOf)
	repeats.queue(&c.writes, source)
	return c.storeSeen(ctx, source, uses)
}

const warmedAtOnce = 64

// warm brings the places of some signals' prints into the processor's cache together. One by one, each would wait for memory.
func warm(uses map[ranking.Hour]*hourUse, signals []markedSignal) {
	for _, set := range uses[signals[0].hour].sets {
		for i := range signals {
			set.Warm(signals[i].prints[0])
			set.Warm(signals[i].prints[1])
		}
	}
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
func (c *change) withNewIDs(ctx context.Context, source Source, marked markedSignals, noteRepeat func(*markedSignal, Source)) ([]markedSignal, error) {
	var ids []string
	signals := marked.signals
	for i := range signals {
		if s := &signals[i]; s.timeless || c.hasHourlessIDs && s.idEnd > s.idStart {
			ids = append(ids, marked.id(s))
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
		id := marked.id(&s)
		found, isStored := stored[id]
		switch {
		case isStored && (s.timeless || found.hourless):
			noteRepeat(&s, found.owner)
			return true
		case s.timeless:
			stored[id], added = storedID{owner: source}, append(added, id)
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
