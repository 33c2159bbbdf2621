package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/event"
)

// storedViewID returns an id as view_ids has it. The same id in two signals is no repeat.
func storedViewID(signal event.Type, id string) string {
	if signal == event.Viewed {
		return id
	}
	return string(signal) + "\x1f" + id
}

// dropRepeatedIDs takes out the signals that repeat an id in view_ids, and stores the ids of the other timeless ones.
// There is one writer at a time, so it can look first and then COPY, with no conflicts to handle.
func (c *change) dropRepeatedIDs(ctx context.Context, source Source, identified identifiedSignals, noteRepeat func(*identifiedSignal, Source)) ([]identifiedSignal, error) {
	var ids []string
	signals := identified.signals
	for i := range signals {
		if s := &signals[i]; s.timeless || c.hasHourlessIDs && s.idEnd > s.idStart {
			ids = append(ids, identified.id(s))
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
	signals = slices.DeleteFunc(signals, func(s identifiedSignal) bool {
		id := identified.id(&s)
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
