package ledger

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

// fingerprint stands for a set of counts. It adds up as they do, so it can be gathered in any order.
type fingerprint uint64

// printOf weighs each field of each product by an odd number of its own, drawn with SplitMix64.
func printOf(p cells.Product, fields ...int64) (sum fingerprint) {
	for i, field := range fields {
		if field == 0 {
			continue
		}
		x := (uint64(p)<<3 | uint64(i)) * 0x9e3779b97f4a7c15
		x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
		x = (x ^ x>>27) * 0x94d049bb133111eb
		sum += fingerprint((x ^ x>>31 | 1) * uint64(field))
	}
	return sum
}

// factsPrint leaves out the views. The revenue's upper word is a carry, which does not add up.
func factsPrint(p cells.Product, c ranking.Counts) fingerprint {
	return printOf(p, c.Likes, c.Orders, c.Logs, c.Units, int64(c.Revenue.Lo))
}

func viewsPrint(counts *cells.Tally) (sum fingerprint) {
	for p, c := range counts.All() {
		sum += printOf(p, c.Views)
	}
	return sum
}

// factCounts says what the likes and orders of each bucket are. Facts are stored by user and by order, not by
// day, so holding their counts would take memory without bound. One pass keeps a fingerprint for each bucket
// instead, and only a bucket that does not match it costs another pass, which serves a month.
type factCounts struct {
	*Snapshot
	firstHour int64
	prints    map[Bucket]fingerprint
	damaged   bool

	loaded ranking.Span
	exact  map[Bucket]*gathered
}

// gathered packs cells as they come.
type gathered struct {
	loose  []cells.Cell
	packed [][]byte
}

func (a Audit) readFacts(ctx context.Context, firstHour int64) (*factCounts, error) {
	f := &factCounts{Snapshot: a.Snapshot, firstHour: firstHour, prints: map[Bucket]fingerprint{}}
	return f, f.scan(ctx, func(b Bucket, p cells.Product, c ranking.Counts) { f.prints[b] += factsPrint(p, c) }, func(table, id string) {
		f.damaged = true
		a.differs(table, id, 0, "cannot be read")
	})
}

// of returns stored itself if that matches the facts.
func (f *factCounts) of(ctx context.Context, b Bucket, stored *cells.Tally) (*cells.Tally, error) {
	var sum fingerprint
	for p, c := range stored.All() {
		sum += factsPrint(p, c)
	}
	if sum == f.prints[b] {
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

func (f *factCounts) dayOf(b Bucket) ranking.Day {
	if b.Grain == Hours {
		return f.ledger.Calendar.Day(time.Unix(b.Slot, 0))
	}
	return ranking.Day(b.Slot)
}

func (f *factCounts) load(ctx context.Context, days ranking.Span) error {
	f.loaded, f.exact = days, map[Bucket]*gathered{}
	return f.scan(ctx, func(b Bucket, p cells.Product, c ranking.Counts) {
		if day := f.dayOf(b); day < days.First || day > days.Last {
			return
		}
		g := f.exact[b]
		if g == nil {
			g = new(gathered)
			f.exact[b] = g
		}
		if g.loose = append(g.loose, cells.Cell{Product: p, Counts: c}); len(g.loose) == 4096 {
			g.packed, g.loose = append(g.packed, cells.Pack(g.loose)), g.loose[:0]
		}
	}, func(string, string) {})
}

// scan calls count for everything that likes and orders contribute.
func (f *factCounts) scan(ctx context.Context, count func(Bucket, cells.Product, ranking.Counts), unreadable func(table, id string)) error {
	places := placer{calendar: f.ledger.Calendar, oldestHour: ranking.Hour(f.firstHour), quarters: map[int64]place{}}
	countAt := func(c facts.Count) {
		where := places.place(c.At)
		if count(DayBucket(where.day), c.Product, c.Counts); where.hour != 0 {
			count(HourBucket(where.hour), c.Product, c.Counts)
		}
	}

	var (
		product int32
		at      int64
	)
	rows, _ := f.tx.Query(ctx, `
		select product, at from (select distinct on (user_id, product) * from likes order by user_id, product, at desc, liked) standing where liked`)
	if _, err := pgx.ForEachRow(rows, []any{&product, &at}, func() error {
		countAt(facts.Like{At: at}.Count(cells.Product(product)))
		return nil
	}); err != nil {
		return fmt.Errorf("read likes: %w", err)
	}

	var (
		id     string
		stored pgtype.DriverBytes
	)
	rows, _ = f.tx.Query(ctx, `select id, facts from order_facts`)
	if _, err := pgx.ForEachRow(rows, []any{&id, &stored}, func() error {
		if o, err := facts.DecodeOrder(stored); err != nil {
			unreadable("order_facts", "order "+id)
		} else {
			for c := range o.Counts() {
				countAt(c)
			}
		}
		return nil
	}); err != nil {
		return fmt.Errorf("read orders: %w", err)
	}

	var b Bucket
	rows, _ = f.tx.Query(ctx, `select 'row ' || id, grain, slot, cells from source_counts where grain = 'day' or slot >= $1`, f.firstHour)
	if _, err := pgx.ForEachRow(rows, []any{&id, &b.Grain, &b.Slot, &stored}, func() error {
		if cells.Unpack(stored, func(p cells.Product, c ranking.Counts) {
			if c.Views = 0; c != (ranking.Counts{}) {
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
