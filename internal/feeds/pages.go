package feeds

import (
	"context"
	"fmt"
	"math"
	"math/bits"

	"github.com/jackc/pgx/v5"
	"github.com/zeebo/xxh3"

	"github.com/shelfrank/shelfrank/internal/varint"
)

// pageCount gives a million products pages of about 2 kB, so that a change rewrites little. It is part of the stored format.
const pageCount = 8192

// pageOf goes by id and not by number, because undoing an import deletes products whose values must still be set to 0.
func pageOf(id string) int { return int(xxh3.HashString(id) % pageCount) }

// page is a part of the record of what a destination has.
type page struct {
	number int
	sent   map[string]sentValue
}

type sentValue struct {
	value     float64
	certainty certainty
}

// certainty says whether the destination is known to have a value. Unless it is, the next sync sends that product again.
type certainty int64

const (
	// applied is a value that the destination has confirmed.
	applied certainty = iota
	// reapplied follows unconfirmed. The request that got no answer may yet arrive, and overwrite this value.
	reapplied
	// unconfirmed is stored before a value is sent, since the sync may die before it learns whether it arrived.
	unconfirmed
)

// digestOf is summed over a page. A value of 0 counts as none.
func digestOf(id string, value float64) int64 {
	if value == 0 {
		return 0
	}
	return int64(xxh3.HashStringSeed(id, math.Float64bits(value)))
}

// pack returns the page's bytes, and a digest that matches the list's values only if there is nothing to send.
func (p *page) pack() (packed []byte, digest int64) {
	w := varint.Writer{}
	for id, sent := range p.sent {
		w.Texts(id)
		// Reversed, the bytes of a whole number start with zeros, which a varint leaves out.
		w.Ints(int64(bits.ReverseBytes64(math.Float64bits(sent.value))), int64(sent.certainty))
		digest += digestOf(id, sent.value) + int64(sent.certainty)
	}
	return w, digest
}

func (p *page) unpack(packed []byte) error {
	r := varint.NewReader(packed)
	for r.More() {
		id := r.Text()
		p.sent[id] = sentValue{math.Float64frombits(bits.ReverseBytes64(uint64(r.Int()))), certainty(r.Int())}
	}
	if r.Damaged() {
		return fmt.Errorf("page %d of the record of what was sent is damaged: remove the feed and add it again", p.number)
	}
	return nil
}

func (l *lease) readDigests(ctx context.Context) (digests [pageCount]int64, err error) {
	var number, digest int64
	rows, _ := l.pool.Query(ctx, `select page, digest from feed_pages where feed = $1`, l.id)
	_, err = pgx.ForEachRow(rows, []any{&number, &digest}, func() error { digests[number] = digest; return nil })
	return digests, err
}

// readPages returns a page for each number, in their order.
func (l *lease) readPages(ctx context.Context, numbers []int) ([]*page, error) {
	rows, _ := l.pool.Query(ctx, `
		select page, packed from unnest($2::smallint[]) with ordinality wanted (page, place)
		left join (select * from feed_pages where feed = $1 and page = any($2)) stored using (page) order by place`, l.id, numbers)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*page, error) {
		p, packed := &page{sent: map[string]sentValue{}}, []byte(nil)
		if err := row.Scan(&p.number, &packed); err != nil {
			return nil, err
		}
		return p, p.unpack(packed)
	})
}

func writePages(ctx context.Context, tx pgx.Tx, feed int64, pages []*page) error {
	if len(pages) == 0 {
		return nil
	}
	numbers, digests, packed := make([]int, len(pages)), make([]int64, len(pages)), make([][]byte, len(pages))
	for i, p := range pages {
		numbers[i] = p.number
		packed[i], digests[i] = p.pack()
	}
	_, err := tx.Exec(ctx, `
		insert into feed_pages select $1, * from unnest($2::smallint[], $3::bigint[], $4::bytea[])
		on conflict (feed, page) do update set digest = excluded.digest, packed = excluded.packed`, feed, numbers, digests, packed)
	return err
}
