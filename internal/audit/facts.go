package audit

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// factsChecksum leaves out the views. The revenue's upper word is a carry, which does not add up.
func factsChecksum(p cells.Product, c ranking.Counts) cells.Checksum {
	return cells.ChecksumOf(p, c.Likes, c.Orders, c.Logs, c.Units, int64(c.Revenue.Lo))
}

// factCounts says what the likes and orders of each bucket are. Facts are stored by user and by order, not by
// day, so holding their counts would take memory without bound. One pass keeps a checksum for each bucket
// instead, and only a bucket that does not match it costs another pass, which serves a month.
type factCounts struct {
	in        inspection
	firstHour ranking.Hour
	checksums map[ranking.Bucket]cells.Checksum
	damaged   bool

	// The counts themselves, of the days that were loaded last.
	loaded ranking.Span
	exact  map[ranking.Bucket]*packingList
}

// packingList packs cells as they come.
type packingList struct {
	loose  []cells.Cell
	packed [][]byte
}

func (in inspection) readFacts(ctx context.Context, firstHour ranking.Hour) (*factCounts, error) {
	f := &factCounts{in: in, firstHour: firstHour, checksums: map[ranking.Bucket]cells.Checksum{}}
	return f, f.scan(ctx, func(b ranking.Bucket, p cells.Product, c ranking.Counts) { f.checksums[b] += factsChecksum(p, c) }, func(table, id string) {
		f.damaged = true
		in.differs(table, id, 0, "cannot be read")
	})
}

// of returns a bucket's likes and orders by the facts. That is stored itself if its checksum matches theirs.
func (f *factCounts) of(ctx context.Context, b ranking.Bucket, stored *cells.Tally) (*cells.Tally, error) {
	var sum cells.Checksum
	for p, c := range stored.All() {
		sum += factsChecksum(p, c)
	}
	if sum == f.checksums[b] {
		return stored, nil
	}

	if day := f.dayOf(b); day < f.loaded.First || day > f.loaded.Last {
		if err := f.load(ctx, ranking.Span{First: day, Last: day + 30}); err != nil {
			return nil, err
		}
	}
	counts := new(cells.Tally)
	if g := f.exact[b]; g != nil {
		for _, packed := range append(g.packed, cells.Pack(g.loose)) {
			if err := counts.AddPacked(packed); err != nil {
				return nil, err
			}
		}
	}
	return counts, nil
}

func (f *factCounts) dayOf(b ranking.Bucket) ranking.Day {
	if b.Grain == ranking.Hours {
		return f.in.Ledger.Calendar.Day(time.Unix(b.Slot, 0))
	}
	return ranking.Day(b.Slot)
}

func (f *factCounts) load(ctx context.Context, days ranking.Span) error {
	f.loaded, f.exact = days, map[ranking.Bucket]*packingList{}
	return f.scan(ctx, func(b ranking.Bucket, p cells.Product, c ranking.Counts) {
		if day := f.dayOf(b); day < days.First || day > days.Last {
			return
		}
		g := f.exact[b]
		if g == nil {
			g = new(packingList)
			f.exact[b] = g
		}
		g.loose = append(g.loose, cells.Cell{Product: p, Counts: c})
		if len(g.loose) == 4096 {
			g.packed, g.loose = append(g.packed, cells.Pack(g.loose)), g.loose[:0]
		}
	}, func(string, string) {})
}

// scan calls count for everything that likes and orders count for.
func (f *factCounts) scan(ctx context.Context, count func(ranking.Bucket, cells.Product, ranking.Counts), unreadable func(table, id string)) error {
	snapshot, bucketsOf := f.in.snapshot, f.in.Ledger.Buckets(f.firstHour)
	countFact := func(c facts.Count) { bucketsOf(c, func(b ranking.Bucket) { count(b, c.Product, c.Counts) }) }
	if err := f.scanLikes(ctx, countFact); err != nil {
		return fmt.Errorf("read likes: %w", err)
	}
	if err := f.in.eachOrder(ctx, func(id string, o *facts.Order, err error) {
		if err != nil {
			unreadable("order_facts", "order "+id)
			return
		}
		for c := range o.Counts() {
			countFact(c)
		}
	}); err != nil {
		return err
	}

	var (
		id     string
		b      ranking.Bucket
		stored pgtype.DriverBytes
	)
	rows, _ := snapshot.Query(ctx, `select 'row ' || id, series, grain, slot, cells from source_counts where grain = 'day' or slot >= $1`, int64(f.firstHour))
	if _, err := pgx.ForEachRow(rows, []any{&id, &b.Series, &b.Grain, &b.Slot, &stored}, func() error {
		if cells.Unpack(stored, func(p cells.Product, c ranking.Counts) {
			c.Views = 0
			if c != (ranking.Counts{}) {
				count(b, p, c)
			}
		}) != nil {
			unreadable("source_counts", id)
		}
		return nil
	}); err != nil {
		return fmt.Errorf("read orders without an id: %w", err)
	}
	return nil
}

func (f *factCounts) scanLikes(ctx context.Context, count func(facts.Count)) error {
	var (
		user, lastUser       string
		product, lastProduct cells.Product
		like                 facts.Like
		likes                facts.Likes // of the last user and product
	)
	flush := func() {
		if c, liked := likes.Count(lastProduct, f.in.state.Segments); liked {
			count(c)
		}
		likes, lastUser, lastProduct = likes[:0], user, product
	}
	rows, _ := f.in.snapshot.Query(ctx, `select user_id, product, at, liked, combination from likes order by user_id, product`)
	_, err := pgx.ForEachRow(rows, []any{&user, (*int32)(&product), &like.At, &like.Liked, (*int32)(&like.Combination)}, func() error {
		if user != lastUser || product != lastProduct {
			flush()
		}
		likes = append(likes, like)
		return nil
	})
	flush()
	return err
}

// eachOrder visits every order, or why it cannot be read.
func (in inspection) eachOrder(ctx context.Context, visit func(id string, o *facts.Order, unreadable error)) error {
	var (
		id     string
		stored pgtype.DriverBytes
	)
	rows, _ := in.snapshot.Query(ctx, `select id, facts from order_facts`)
	if _, err := pgx.ForEachRow(rows, []any{&id, &stored}, func() error {
		o, err := facts.DecodeOrder(stored)
		visit(id, &o, err)
		return nil
	}); err != nil {
		return fmt.Errorf("read orders: %w", err)
	}
	return nil
}
