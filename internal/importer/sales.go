package importer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// The rows of an order may lie anywhere in a file. To see them together in bounded memory,
// they are dealt by order id into piles in the spool, and one pile is loaded at a time.
const (
	pileLines   = 1 << 16
	pileBuffers = 8 << 20 // bytes, of all piles together
)

// saleKey is shared by the rows that add up.
type saleKey struct {
	order   string
	file    int // its place among the files; negative for an earlier import's
	product string
	version int64 // the time of an ORDER_UPDATED, or early, and else 0
	free    bool  // of rows that --skip-free has left out
}

// early is the version of rows whose time has not come. They lend no unit to the rows that are booked, and are not compared.
const early = -1

func (r *reading) keyOf(e *event.Event, file int, product string) saleKey {
	key := saleKey{order: e.OrderID, file: file, product: product}
	if e.Kind == event.IsOrderUpdate {
		key.version = e.At.UnixNano()
	} else if e.At.Sub(r.rules.Now) > time.Hour {
		key.version = early
	}
	return key
}

// sale is what one file says of one product of an order.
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

type pile struct {
	chunks []chunk
	buffer varint.Writer
}

// eachPile calls do with the sales of some files, sorted by order, file and product. No order is in two calls.
func (r *reading) eachPile(ctx context.Context, of comparison, do func([]sale) error) error {
	piles, err := r.deal(ctx, of)
	if err != nil {
		return err
	}
	advance := r.progress("checking orders", int64(len(piles)))
	var sales []sale
	places := map[saleKey]int{}
	for _, p := range piles {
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
		for _, c := range p.chunks {
			written, err := r.spool.read(c)
			if err != nil {
				return err
			}
			load(written)
		}
		load(p.buffer)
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

func (r *reading) deal(ctx context.Context, c comparison) (piles []pile, err error) {
	waiting, err := c.countWaiting(ctx)
	if err != nil {
		return nil, err
	}
	lines := waiting
	for _, f := range c.files {
		lines += f.orderLines
	}
	piles = make([]pile, lines/pileLines+1)
	full := max(pileBuffers/len(piles), 4<<10)
	var writing error
	add := func(file int, e *event.Event, free bool) {
		if e == nil || !isGathered(e) || writing != nil {
			return
		}
		p := &piles[xxh3.HashString(e.OrderID)%uint64(len(piles))]
		if e.Currency == c.currency {
			e.Currency = ""
		}
		for _, item := range e.Items {
			key := r.keyOf(e, file, item.ProductID)
			key.free = free
			writeSale(&p.buffer, key, e, item)
		}
		if len(p.buffer) >= full {
			var written chunk
			written, writing = r.spool.write(p.buffer, 0)
			p.chunks, p.buffer = append(p.chunks, written), p.buffer[:0]
		}
	}
	if waiting > 0 {
		err = c.eachWaiting(ctx, func(file int, payload string) { add(file, r.onceReplayed(payload, 0), false) })
	}
	for i, f := range c.files {
		if f.orderLines == 0 || err != nil {
			continue
		}
		to := r.everyRow(func(e *event.Event, _ *Rejection) { add(i, e, false) })
		if f.emptyQuantities {
			to.free = r.everyRow(func(e *event.Event, _ *Rejection) {
				if hasUnits(e) {
					add(i, e, true)
				}
			})
		}
		err = r.replayAll(ctx, f, *to)
	}
	return piles, cmp.Or(err, writing)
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
