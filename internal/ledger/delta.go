package ledger

import (
	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
)

// delta is what one change adds to the buckets.
type delta struct {
	placer  placer
	buckets map[Bucket][]cells.Cell
}

func (d *delta) addCells(bucket Bucket, more ...cells.Cell) {
	if d.buckets == nil {
		d.buckets = map[Bucket][]cells.Cell{}
	}
	d.buckets[bucket] = append(d.buckets[bucket], more...)
}

func (d *delta) addAt(where place, more ...cells.Cell) {
	d.addCells(DayBucket(where.day), more...)
	if where.hour != 0 {
		d.addCells(HourBucket(where.hour), more...)
	}
}

func (d *delta) add(count facts.Count) {
	d.addAt(d.placer.place(count.At), cells.Cell{Product: count.Product, Counts: count.Counts})
}

func (d *delta) withdraw(count facts.Count) {
	count.Counts = count.Counts.Neg()
	d.add(count)
}

// packedDelta has one element in each column for each bucket that changes.
type packedDelta struct {
	grains                []string
	slots, signals, units []int64
	cells                 [][]byte
}

func (d *delta) pack() packedDelta {
	var out packedDelta
	for bucket, list := range d.buckets {
		packed := cells.Pack(list)
		if len(packed) == 0 {
			continue
		}
		var signals, units int64
		for i := range list {
			c := &list[i].Counts
			signals, units = signals+c.Views+c.Likes+c.Orders, units+c.Units
		}
		out.grains, out.slots = append(out.grains, string(bucket.Grain)), append(out.slots, bucket.Slot)
		out.signals, out.units, out.cells = append(out.signals, signals), append(out.units, units), append(out.cells, packed)
	}
	return out
}

// queue appends the delta to the journal and stamps its buckets.
func (d *delta) queue(writes *pgx.Batch, version Version) {
	p := d.pack()
	if len(p.slots) == 0 {
		return
	}
	writes.Queue(`
		insert into journal (grain, slot, version, cells)
		select grain, slot, $1, cells from unnest($2::text[], $3::bigint[], $4::bytea[]) d (grain, slot, cells)`,
		version, p.grains, p.slots, p.cells)
	writes.Queue(`
		insert into buckets as b (grain, slot, version, signals, units)
		select grain, slot, $1, signals, units from unnest($2::text[], $3::bigint[], $4::bigint[], $5::bigint[]) d (grain, slot, signals, units)
		on conflict (grain, slot) do update
		set version = excluded.version, signals = b.signals + excluded.signals, units = b.units + excluded.units`,
		version, p.grains, p.slots, p.signals, p.units)
}
