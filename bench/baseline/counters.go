package baseline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/rig"
)

// CreateCounters makes the tables of SetBased. No counter is indexed and pages have room, so updates stay in their page.
func CreateCounters(ctx context.Context, store *rig.Store) error {
	_, err := store.Pool.Exec(ctx, `
		create table lifetime (
			product text collate "C" primary key, views bigint not null, likes bigint not null, orders bigint not null, amount float8 not null
		) with (fillfactor = 70);
		create table daily (day integer, like lifetime, primary key (day, product)) with (fillfactor = 70);
		create table handled (id text collate "C" primary key)`)
	return err
}

func write(ctx context.Context, store *rig.Store, batch []count) error {
	scores := store.Redis.Pipeline()
	if err := pgx.BeginFunc(ctx, store.Pool, func(tx pgx.Tx) error {
		fresh, err := dropHandled(ctx, tx, batch)
		if err != nil {
			return err
		}
		sums := fold(fresh)
		for _, sum := range sums {
			scores.ZIncrBy(ctx, boardKey(store, sum.day), float64(board.Default.Points(sum.Counts)), sum.product)
		}
		return upsert(ctx, tx, sums)
	}); err != nil {
		return err
	}
	_, err := scores.Exec(ctx)
	return err
}

// dropHandled stores the events' ids in one statement, and returns the events that are no repeats.
func dropHandled(ctx context.Context, tx pgx.Tx, events []count) ([]count, error) {
	var ids []string
	for _, e := range events {
		if e.line == 0 {
			ids = append(ids, e.eventID)
		}
	}
	slices.Sort(ids)
	var id string
	fresh := make(map[string]bool, len(ids))
	rows, _ := tx.Query(ctx, `insert into handled select unnest($1::text[]) on conflict do nothing returning id`, ids)
	_, err := pgx.ForEachRow(rows, []any{&id}, func() error { fresh[id] = true; return nil })
	var repeat bool
	return slices.DeleteFunc(events, func(e count) bool {
		if e.line == 0 {
			repeat = !fresh[e.eventID]
			delete(fresh, e.eventID)
		}
		return repeat
	}), err
}

// fold adds up each product's day, in the order of the index.
func fold(events []count) (sums []count) {
	places := map[productDay]int{}
	for _, e := range events {
		if at, found := places[e.productDay]; found {
			sums[at].Add(e.Counts)
			sums[at].amount += e.amount
		} else {
			places[e.productDay], sums = len(sums), append(sums, e)
		}
	}
	slices.SortFunc(sums, func(a, b count) int { return cmp.Or(cmp.Compare(a.day, b.day), cmp.Compare(a.product, b.product)) })
	return sums
}

// upsert writes both tables in one statement. A batch here never spans days, so no product is in it twice.
func upsert(ctx context.Context, tx pgx.Tx, sums []count) error {
	const add = `do update set views = t.views + excluded.views, likes = t.likes + excluded.likes,
		orders = t.orders + excluded.orders, amount = t.amount + excluded.amount`
	var (
		days                 []int32
		products             []string
		views, likes, orders []int64
		amounts              []float64
	)
	for _, s := range sums {
		days, products, amounts = append(days, s.day), append(products, s.product), append(amounts, s.amount)
		views, likes, orders = append(views, s.Views), append(likes, s.Likes), append(orders, s.Orders)
	}
	_, err := tx.Exec(ctx, `
		with days as (
			insert into daily as t select * from unnest($1::integer[], $2::text[], $3::bigint[], $4::bigint[], $5::bigint[], $6::float8[])
			on conflict (day, product) `+add+`)
		insert into lifetime as t select * from unnest($2, $3, $4, $5, $6) on conflict (product) `+add,
		days, products, views, likes, orders, amounts)
	return err
}

func boardKey(store *rig.Store, day int32) string { return fmt.Sprint(store.Name, ":board:", day) }

// Board returns the board that SetBased has made of a day, with ties in shelfrank's order.
func Board(ctx context.Context, store *rig.Store, day time.Time) (board.Board, error) {
	members, err := store.Redis.ZRevRangeWithScores(ctx, boardKey(store, dayOf(day)), 0, 100*board.Depth).Result()
	tally := board.Tally{}
	for _, m := range members {
		tally[fmt.Sprint(m.Member)] = int64(m.Score)
	}
	return tally.Top(), err
}
