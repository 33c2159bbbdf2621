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
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// like is the latest like or unlike that one source knows of.
type like struct {
	source Source
	at     int64
	liked  bool
}

type likeEvent struct {
	user, product string
	like
}

type likeKey struct {
	user    string
	product cells.Product
}

// beats is the rule: the later event stands, and at equal times the unlike.
func (a like) beats(b like) bool { return a.at > b.at || a.at == b.at && b.liked && !a.liked }

// likes are what all sources know of one user and one product.
type likes []like

func (known likes) standing() (latest like) {
	for _, l := range known {
		if l.beats(latest) {
			latest = l
		}
	}
	return latest
}

func (known likes) hear(heard like, result *Result) likes {
	if slices.ContainsFunc(known, func(l like) bool { return l.at == heard.at && l.liked == heard.liked }) {
		result.Duplicates++
	}
	at := slices.IndexFunc(known, func(l like) bool { return l.source == heard.source })
	if at < 0 {
		return append(known, heard)
	}
	if heard.beats(known[at]) {
		known[at] = heard
	}
	return known
}

func (c *change) bookLikes(ctx context.Context, b *Batch, result *Result) error {
	heard := make(map[likeKey][]like, len(b.likes))
	for _, e := range b.likes {
		key := likeKey{e.user, c.numbers.byID[e.product]}
		heard[key] = append(heard[key], e.like)
	}
	_, err := c.reviseLikes(ctx, slices.Collect(maps.Keys(heard)), func(key likeKey, known likes) likes {
		for _, l := range heard[key] {
			known = known.hear(l, result)
		}
		return known
	})
	return err
}

// reviseLikes replaces the likes of each key by what revise makes of them, books the
// difference, and returns by how many the standing likes changed.
func (c *change) reviseLikes(ctx context.Context, keys []likeKey, revise func(likeKey, likes) likes) (gained int64, err error) {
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

	var kept, dropped likeRows
	for i, key := range keys {
		before := stored[i]
		after := revise(key, slices.Clone(before))
		if old := before.standing(); old.liked {
			c.delta.withdraw(old.at, key.product, ranking.Counts{Likes: 1})
			gained--
		}
		if now := after.standing(); now.liked {
			c.delta.add(now.at, key.product, ranking.Counts{Likes: 1})
			gained++
		}
		for _, l := range after {
			if !slices.Contains(before, l) {
				kept.add(key, l)
			}
		}
		for _, l := range before {
			if !slices.ContainsFunc(after, func(other like) bool { return other.source == l.source }) {
				dropped.add(key, l)
			}
		}
	}
	c.writes.Queue(`
		insert into likes (user_id, product, source, at, liked)
		select * from unnest($1::text[], $2::integer[], $3::integer[], $4::bigint[], $5::boolean[])
		on conflict (user_id, product, source) do update set at = excluded.at, liked = excluded.liked`,
		kept.users, kept.products, kept.sources, kept.ats, kept.liked)
	if len(dropped.users) > 0 {
		c.writes.Queue(`
			delete from likes l using unnest($1::text[], $2::integer[], $3::integer[]) d (user_id, product, source)
			where (l.user_id, l.product, l.source) = (d.user_id, d.product, d.source)`,
			dropped.users, dropped.products, dropped.sources)
	}
	return gained, nil
}

// loadLikes returns the likes of each key, in the keys' order.
func (c *change) loadLikes(ctx context.Context, keys []likeKey) ([]likes, error) {
	var wanted likeRows
	for _, key := range keys {
		wanted.add(key, like{})
	}
	stored := make([]likes, len(keys))
	var (
		place int
		l     like
	)
	rows, _ := c.tx.Query(ctx, `
		select k.place - 1, l.source, l.at, l.liked
		from unnest($1::text[], $2::integer[]) with ordinality k (user_id, product, place),
		     lateral (select * from likes where user_id = k.user_id and product = k.product offset 0) l`,
		wanted.users, wanted.products)
	if _, err := pgx.ForEachRow(rows, []any{&place, &l.source, &l.at, &l.liked}, func() error {
		stored[place] = append(stored[place], l)
		return nil
	}); err != nil {
		return nil, fmt.Errorf("read likes: %w", err)
	}
	return stored, nil
}

// likeKeys returns the keys that a query of user_id and product finds.
func likeKeys(ctx context.Context, db querier, query string, args ...any) ([]likeKey, error) {
	rows, _ := db.Query(ctx, query, args...)
	keys, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (key likeKey, err error) {
		err = row.Scan(&key.user, &key.product)
		return key, err
	})
	if err != nil {
		return nil, fmt.Errorf("find likes: %w", err)
	}
	return keys, nil
}

type likeRows struct {
	users             []string
	products, sources []int32
	ats               []int64
	liked             []bool
}

func (r *likeRows) add(key likeKey, l like) {
	r.users, r.products = append(r.users, key.user), append(r.products, int32(key.product))
	r.sources, r.ats, r.liked = append(r.sources, int32(l.source)), append(r.ats, l.at), append(r.liked, l.liked)
}
