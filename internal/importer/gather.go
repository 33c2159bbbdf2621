package importer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// The rows of an order may lie anywhere in a file. To see them together in bounded memory,
// they are spread over shards in the spool by a hash of the order id, and one shard is loaded at a time.
const (
	shardLines   = 1 << 16
	shardBuffers = 8 << 20 // bytes, of all shards together
)

// saleKey is shared by the rows that add up.
type saleKey struct {
	order   string
	file    int // its place among the files; negative for an earlier import's
	product string
	version int64 // the time of an ORDER_UPDATED, or inFuture, and else 0
	free    bool  // of rows that --skip-free has left out
}

// inFuture is the version of rows that are too far ahead to be booked. They add no units to the other rows, and are not compared.
const inFuture = -1

func (r *reading) keyOf(e *event.Event, file int, product string) saleKey {
	key := saleKey{order: e.OrderID, file: file, product: product}
	if e.Kind == event.IsOrderUpdate {
		key.version = e.At.UnixNano()
	} else if e.At.Sub(r.rules.Now) > event.MaxAhead {
		key.version = inFuture
	}
	return key
}

// sale is the sum of one file's rows for one product of an order.
type sale struct {
	saleKey
	line, at, quantity int64
	amount             ranking.Int128
	currency           string // empty for the shop's
	rows, noQuantity   bool
}

// add does what the ledger will do: rows add up, and of two messages the earlier stands, then the larger.
func (s *sale) add(other sale) {
	if s.rows && other.rows {
		s.at, s.quantity, s.amount = min(s.at, other.at), s.quantity+other.quantity, s.amount.Add(other.amount)
		s.noQuantity = s.noQuantity && other.noQuantity
	} else if s.quantity < 1 || other.quantity > 0 && cmp.Or(cmp.Compare(other.at, s.at), cmp.Compare(s.quantity, other.quantity), s.amount.Compare(other.amount), cmp.Compare(other.currency, s.currency)) < 0 {
		*s = other
	}
}

type shard struct {
	chunks []chunk
	buffer varint.Writer
}

// eachShard calls do with the sales of some files, sorted by order, file and product. No order is in two calls.
func (r *reading) eachShard(ctx context.Context, c comparison, do func([]sale) error) error {
	shards, err := r.spread(ctx, c)
	if err != nil {
		return err
	}
	advance := r.progress("checking orders", int64(len(shards)))
	var sales []sale
	places := map[saleKey]int{}
	for _, part := range shards {
		sales = sales[:0]
		clear(places)
		load := func(written []byte) {
			for in := varint.NewReader(written); in.More(); {
				s := readSale(in)
				if at, seen := places[s.saleKey]; seen {
					sales[at].add(s)
				} else {
					places[s.saleKey], sales = len(sales), append(sales, s)
				}
			}
		}
		for _, stored := range part.chunks {
			written, err := r.spool.read(stored)
			if err != nil {
				return err
			}
			load(written)
		}
		load(part.buffer)
		slices.SortFunc(sales, func(a, b sale) int {
			if a.order != b.order {
				return strings.Compare(a.order, b.order)
			}
			return cmp.Or(a.file-b.file, strings.Compare(a.product, b.product))
		})
		if err := cmp.Or(ctx.Err(), do(sales)); err != nil {
			return err
		}
		advance(1)
	}
	return nil
}

// spread writes the sales that must be gathered into shards.
func (r *reading) spread(ctx context.Context, c comparison) (shards []shard, err error) {
	waiting, err := c.countWaiting(ctx)
	if err != nil {
		return nil, err
	}
	lines := waiting
	for _, f := range c.files {
		if f.mustGather() {
			lines += f.orderLines
		}
	}
	shards = make([]shard, lines/shardLines+1)
	bufferBytes := max(shardBuffers/len(shards), 4<<10)
	var writeErr error
	add := func(file int, row *entry) {
		e := row.event
		if e == nil || !isGathered(e) || writeErr != nil {
			return
		}
		s := &shards[xxh3.HashString(e.OrderID)%uint64(len(shards))]
		if e.Currency == c.currency {
			e.Currency = ""
		}
		for _, item := range e.Items {
			key := r.keyOf(e, file, item.ProductID)
			key.free = row.free
			writeSale(&s.buffer, key, e, item)
		}
		if len(s.buffer) >= bufferBytes {
			var written chunk
			written, writeErr = r.spool.write(s.buffer, 0)
			s.chunks, s.buffer = append(s.chunks, written), s.buffer[:0]
		}
	}
	if waiting > 0 {
		err = c.eachWaiting(ctx, r.laterRules(), func(file int, e *event.Event) { add(file, &entry{event: e}) })
	}
	for i, f := range c.files {
		if err == nil && f.mustGather() {
			err = r.eachEntry(ctx, f, f.chunks, func(row *entry) { add(i, row) })
		}
	}
	return shards, cmp.Or(err, writeErr)
}

func (f *file) mustGather() bool { return f.compared || f.emptyQuantities }

// noteLinesToGather keeps what the review needs to decide whether the file's orders must be gathered.
func (c *checker) noteLinesToGather(e *event.Event) {
	if !isGathered(e) {
		return
	}
	c.orderLines, c.emptyQuantities = c.orderLines+len(e.Items), c.emptyQuantities || e.Items[0].NoQuantity
	if len(c.Files) > 1 && e.OrderID != c.lastOrder {
		c.orderIDs.add(e.OrderID)
		c.lastOrder = e.OrderID
	}
}

// isGathered reports whether e has lines that others may add to or disagree with.
func isGathered(e *event.Event) bool {
	return e.OrderID != "" && (e.Kind == event.IsOrder || e.Kind == event.IsOrderUpdate && e.Row)
}

func writeSale(w *varint.Writer, key saleKey, e *event.Event, item event.Item) {
	w.Texts(key.order, key.product, e.Currency)
	w.Ints(int64(key.file), key.version, varint.Flag(key.free), e.Origin.Offset, e.At.UnixNano(), item.Quantity, int64(item.Amount), varint.Flag(e.Row), varint.Flag(item.NoQuantity))
}

func readSale(r *varint.Reader) sale {
	order, product, currency := r.Text(), r.Text(), r.Text()
	return sale{
		currency: currency,
		saleKey:  saleKey{order: order, product: product, file: int(r.Int()), version: r.Int(), free: r.Bool()},
		line:     r.Int(), at: r.Int(), quantity: r.Int(), amount: ranking.Decimal(r.Int()).Wide(), rows: r.Bool(), noQuantity: r.Bool(),
	}
}
