package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/fingerprint"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// The fingerprints of a clock hour are appended to the table of that name in the transaction that counts their views.
// A writer holds those of the hours in use as sets. For a late view it reads one page of its hour, and the hour's
// tail: the rows that were too small to split into pages.
const (
	tailPage        = -1
	minPrintsToPage = 8192    // a change with fewer prints of an hour appends them to the tail
	maxPrintsInTail = 131_072 // a longer tail is written again as pages
	// maxIdlePrints is how many prints a writer holds of the hours that are not in use.
	maxIdlePrints = 2_000_000
)

// seenHours is a writer's copy of the fingerprints of some hours.
type seenHours struct {
	hours     map[ranking.Hour]*seenHour
	deletions int64 // ledger_head.fingerprint_deletions when they were read
}

type seenHour struct {
	sets         []ownedPrints
	hasPage      [fingerprint.PageCount]bool
	size, inTail int
	asOf         Version   // the last change that used it
	busyAt       time.Time // when a change last had many prints for it
}

// ownedPrints are the fingerprints that one source was the first to bring. An undo deletes them by that owner.
type ownedPrints struct {
	source Source
	*fingerprint.Set
}

// begin forgets everything if stored prints may have been deleted.
func (s *seenHours) begin(remembered bool, deletions int64) {
	if !remembered || s.hours == nil || deletions != s.deletions {
		s.hours, s.deletions = map[ranking.Hour]*seenHour{}, deletions
	}
}

// rollback forgets the hours that a failed change has added to.
func (s *seenHours) rollback(failed Version) {
	maps.DeleteFunc(s.hours, func(_ ranking.Hour, h *seenHour) bool { return h.asOf == failed })
}

// add gives p to a source, unless it has an owner. It returns the owner.
func (h *seenHour) add(p fingerprint.Print, source Source) (owner Source, isNew bool) {
	var own *fingerprint.Set
	for _, set := range h.sets {
		if set.source == source {
			own = set.Set
		} else if set.Has(p) {
			return set.source, false
		}
	}
	if own == nil {
		own = new(fingerprint.Set)
		h.sets = append(h.sets, ownedPrints{source, own})
	}
	isNew = own.Add(p)
	if isNew {
		h.size++
	}
	return source, isNew
}

// hourUse is what one change needs of an hour, and adds to it.
type hourUse struct {
	*seenHour
	needsPage [fingerprint.PageCount]bool
	prints    int
	added     []byte
}

// readSeen makes sure that the hours hold every stored print of the pages that are needed.
func (c *change) readSeen(ctx context.Context, uses map[ranking.Hour]*hourUse) error {
	seen := &c.ledger.seen
	var known, since, unknown, hours, pages []int64
	for hour, use := range uses {
		use.seenHour = seen.hours[hour]
		if use.seenHour != nil {
			known, since = append(known, int64(hour)), append(since, int64(use.asOf))
		} else {
			unknown = append(unknown, int64(hour))
			use.seenHour = new(seenHour)
			seen.hours[hour] = use.seenHour
		}
		use.asOf = c.version
		if use.prints >= fingerprint.PageCount {
			use.busyAt = time.Now()
		}
	}
	seen.evict(c.version, c.ledger.Calendar.Hour(c.ledger.Now()))

	// What other writers have added, the tails of the hours that are new here, and an empty row for each of those that has pages.
	paged := map[ranking.Hour]bool{}
	if err := c.readPrints(ctx, paged, `
		select f.* from unnest($1::bigint[], $2::bigint[]) h (hour, since),
			lateral (select hour, page, source, prints from fingerprints where hour = h.hour and version > h.since offset 0) f
		union all
		select f.* from unnest($3::bigint[]) h (hour), lateral (
			select hour, page, source, prints from fingerprints where hour = h.hour and page = -1
			union all (select hour, page, source, '' from fingerprints where hour = h.hour and page >= 0 order by page limit 1)) f`,
		known, since, unknown); err != nil {
		return err
	}
	for _, hour := range unknown {
		for page := range fingerprint.PageCount {
			uses[ranking.Hour(hour)].hasPage[page] = !paged[ranking.Hour(hour)]
		}
	}
	for hour, use := range uses {
		for page, needed := range use.needsPage {
			if needed && !use.hasPage[page] {
				use.hasPage[page] = true
				hours, pages = append(hours, int64(hour)), append(pages, int64(page))
			}
		}
	}
	if len(hours) == 0 {
		return nil
	}
	return c.readPrints(ctx, paged, `
		select f.* from unnest($1::bigint[], $2::smallint[]) w (hour, page),
			lateral (select hour, page, source, prints from fingerprints where hour = w.hour and page = w.page offset 0) f`, hours, pages)
}

// readPrints adds the rows of a query to the hours, and notes which of those have pages.
func (c *change) readPrints(ctx context.Context, paged map[ranking.Hour]bool, query string, args ...any) error {
	var (
		hour   ranking.Hour
		page   int
		source Source
		packed []byte
	)
	rows, _ := c.tx.Query(ctx, query, args...)
	if _, err := pgx.ForEachRow(rows, []any{&hour, &page, &source, &packed}, func() error {
		h := c.ledger.seen.hours[hour]
		if page == tailPage {
			h.inTail += len(packed) / fingerprint.Size
		} else {
			paged[hour] = true
		}
		return fingerprint.Unpack(packed, func(p fingerprint.Print) { h.add(p, source) })
	}); err != nil {
		return fmt.Errorf("read fingerprints: %w", err)
	}
	return nil
}

// evict drops the hours that were used longest ago, until the idle ones fit in maxIdlePrints.
func (s *seenHours) evict(using Version, present ranking.Hour) {
	const emptySize = 400 // what an empty set weighs, in prints
	var idle []ranking.Hour
	size := 0
	for hour, h := range s.hours {
		if h.asOf != using && hour != present && time.Since(h.busyAt) > 10*time.Second {
			idle, size = append(idle, hour), size+h.size+emptySize
		}
	}
	if size <= maxIdlePrints {
		return
	}
	slices.SortFunc(idle, func(a, b ranking.Hour) int { return cmp.Compare(s.hours[a].asOf, s.hours[b].asOf) })
	for ; size > maxIdlePrints; idle = idle[1:] {
		size -= s.hours[idle[0]].size + emptySize
		delete(s.hours, idle[0])
	}
}

// storeSeen writes the prints that a source has added to some hours.
func (c *change) storeSeen(ctx context.Context, source Source, uses map[ranking.Hour]*hourUse) error {
	var written [][]any
	for hour, use := range uses {
		bySource := map[Source][]byte{source: use.added}
		if use.inTail >= maxPrintsInTail {
			if err := c.takeTail(ctx, hour, bySource); err != nil {
				return fmt.Errorf("page fingerprints: %w", err)
			}
			use.inTail = 0
		}
		for source, packed := range bySource {
			pages := map[int][]byte{tailPage: packed}
			if count := len(packed) / fingerprint.Size; count >= minPrintsToPage {
				pages = maps.Collect(slices.All(fingerprint.Split(packed)))
			} else {
				use.inTail += count
			}
			for page, prints := range pages {
				if len(prints) > 0 {
					written = append(written, []any{int64(hour), int16(page), int32(source), int64(c.version), prints})
				}
			}
		}
	}
	return c.copyRows(ctx, "fingerprints", []string{"hour", "page", "source", "version", "prints"}, len(written), func(i int) []any { return written[i] })
}

// takeTail deletes an hour's tail, and adds its prints to those of their sources. Older rows stay, so that none outlives its time by much.
func (c *change) takeTail(ctx context.Context, hour ranking.Hour, bySource map[Source][]byte) error {
	var (
		source Source
		packed []byte
	)
	rows, _ := c.tx.Query(ctx, `delete from fingerprints where hour = $1 and page = -1 and seen_at > now() - interval '1 hour' returning source, prints`, hour)
	_, err := pgx.ForEachRow(rows, []any{&source, &packed}, func() error {
		bySource[source] = append(bySource[source], packed...)
		return nil
	})
	return err
}

// notePrintsDeleted makes every writer read the fingerprints again.
func (c *change) notePrintsDeleted() error {
	c.writes.Queue(`update ledger_head set fingerprint_deletions = fingerprint_deletions + 1`)
	return nil
}

// withdrawPrints forgets the ids and visitors that a file has brought.
func (l *Ledger) withdrawPrints(ctx context.Context, file Source) error {
	const deleteAll = `delete from fingerprints where source = $1 and source <> 0`
	if _, err := l.pool.Exec(ctx, deleteAll, file); err != nil {
		return err
	}
	// Again under the lock, for a tail that was being written as pages meanwhile.
	_, err := l.change(ctx, func(c *change) error {
		c.writes.Queue(deleteAll, file)
		return c.notePrintsDeleted()
	})
	return err
}
