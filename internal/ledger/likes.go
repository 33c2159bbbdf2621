package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type likeEvent struct {
	user, product string
	segment       ranking.Segment
	at            int64
	sent          int64 // the same, unless its clock was ahead of its arrival
	liked         bool
}

type likeKey struct {
	user    string
	product cells.Product
}

// bookLikes applies a batch's likes and unlikes, and returns how many it dropped because their user has been erased.
func (c *change) bookLikes(ctx context.Context, b *Batch, outcome *facts.Outcome) (erased int, err error) {
	likes, err := withoutErased(ctx, c, b.likes, func(e *likeEvent) int64 { return e.sent }, func(e *likeEvent) []string { return []string{e.user} })
	if err != nil {
		return 0, err
	}
	added := make(map[likeKey][]facts.Like, len(likes))
	for _, e := range likes {
		key := likeKey{e.user, c.numbers.byID[e.product]}
		added[key] = append(added[key], facts.Like{Source: b.source, At: e.at, Liked: e.liked, Combination: c.Segments.Number(e.segment)})
	}
	_, err = c.reviseLikes(ctx, slices.Collect(maps.Keys(added)), func(key likeKey, known facts.Likes) facts.Likes {
		for _, l := range added[key] {
			known = known.Apply(l, c.Segments, outcome)
		}
		return known
	})
	return len(b.likes) - len(likes), err
}

// reviseLikes replaces the likes of each key by what revise makes of them, books the
// difference, and returns by how many the likes that count changed.
func (c *change) reviseLikes(ctx context.Context, keys []likeKey, revise func(likeKey, facts.Likes) facts.Likes) (gained int64, err error) {
	if len(keys) == 0 {
		return 0, nil
	}
	slices.SortFunc(keys, func(a, b likeKey) int {
		return cmp.Or(strings.Compare(a.user, b.user), cmp.Compare(a.product, b.product))
	})
	stored, err := c.loadLikes(ctx, keys)
	if err != nil {
		return 0, err
	}

	var added, changed, dropped likeRows
	for i, key := range keys {
		before := stored[i]
		after := revise(key, slices.Clone(before))
		if old, liked := before.Count(key.product, c.Segments); liked {
			c.delta.withdraw(old)
			gained--
		}
		if now, liked := after.Count(key.product, c.Segments); liked {
			c.delta.add(now)
			gained++
		}
		for _, l := range after {
			if len(before) == 0 {
				added.add(key, l)
			} else if !slices.Contains(before, l) {
				changed.add(key, l)
			}
		}
		for _, l := range before {
			if !slices.ContainsFunc(after, func(other facts.Like) bool { return other.Source == l.Source }) {
				dropped.add(key, l)
			}
		}
	}
	if len(changed.users) > 0 {
		c.writes.Queue(`
		insert into likes (user_id, product, source, at, liked, combination)
		select * from unnest($1::text[], $2::integer[], $3::integer[], $4::bigint[], $5::boolean[], $6::integer[])
		on conflict (user_id, product, source) do update set at = excluded.at, liked = excluded.liked, combination = excluded.combination`,
			changed.users, changed.products, changed.sources, changed.ats, changed.liked, changed.combinations)
	}
	if len(dropped.users) > 0 {
		c.writes.Queue(`
			delete from likes l using unnest($1::text[], $2::integer[], $3::integer[]) d (user_id, product, source)
			where (l.user_id, l.product, l.source) = (d.user_id, d.product, d.source)`,
			dropped.users, dropped.products, dropped.sources)
	}
	row := make([]any, 6)
	return gained, c.copyRows(ctx, "likes", []string{"user_id", "product", "source", "at", "liked", "combination"}, len(added.users), func(i int) []any {
		return append(row[:0], added.users[i], added.products[i], added.sources[i], added.ats[i], added.liked[i], added.combinations[i])
	})
}

// loadLikes returns the likes of each key, in the keys' order.
func (c *change) loadLikes(ctx context.Context, keys []likeKey) ([]facts.Likes, error) {
	var wanted likeRows
	for _, key := range keys {
		wanted.add(key, facts.Like{})
	}
	stored := make([]facts.Likes, len(keys))
	var (
		place int
		l     facts.Like
	)
	rows, _ := c.tx.Query(ctx, `
		select k.place - 1, l.source, l.at, l.liked, l.combination
		from unnest($1::text[], $2::integer[]) with ordinality k (user_id, product, place),
		     lateral (select * from likes where user_id = k.user_id and product = k.product offset 0) l`,
		wanted.users, wanted.products)
	if _, err := pgx.ForEachRow(rows, []any{&place, &l.Source, &l.At, &l.Liked, (*int32)(&l.Combination)}, func() error {
		stored[place] = append(stored[place], l)
		return nil
	}); err != nil {
		return nil, fmt.Errorf("read likes: %w", err)
	}
	return stored, nil
}

// correctLikes revises the likes of the users and products that have a row which meets a condition, and returns how many
// stop counting. A bot or a placeholder id may have left millions, so they go in changes of their own.
func (l *Ledger) correctLikes(ctx context.Context, mode Mode, condition string, args []any, revise func(facts.Likes) facts.Likes) (lost int64, err error) {
	read := func(row pgx.CollectableRow) (key likeKey, weight int, err error) {
		err = row.Scan(&key.user, &key.product)
		return key, 1, err
	}
	err = inChunks(ctx, l.pool, `select distinct user_id, product from likes where `+condition, args, read, func(keys []likeKey) error {
		removed, err := l.correct(ctx, mode, func(c *change, removed *Removed) error {
			gained, err := c.reviseLikes(ctx, keys, func(_ likeKey, known facts.Likes) facts.Likes { return revise(known) })
			removed.Likes = -gained
			return err
		})
		lost += removed.Likes
		return err
	})
	return lost, err
}

type likeRows struct {
	users                           []string
	products, sources, combinations []int32
	ats                             []int64
	liked                           []bool
}

func (r *likeRows) add(key likeKey, l facts.Like) {
	r.users, r.products = append(r.users, key.user), append(r.products, int32(key.product))
	r.sources, r.ats, r.liked = append(r.sources, int32(l.Source)), append(r.ats, l.At), append(r.liked, l.Liked)
	r.combinations = append(r.combinations, int32(l.Combination))
}
