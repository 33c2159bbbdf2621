package ledger

import (
	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// spot is a place in one series.
type spot struct {
	place
	series ranking.Series
}

// delta is what one change adds to the buckets.
type delta struct {
	placer      placer
	definitions *Definitions
	// spots hold new counts. Each goes to its day and its hour, in its combination and in the whole shop.
	spots  map[spot][]cells.Cell
	folded []foldedCells // as spots, in lists that are too long to copy
	// buckets hold corrections of what is stored, which name their buckets one by one.
	buckets map[ranking.Bucket][]cells.Cell
}

type foldedCells struct {
	where spot
	cells []cells.Cell
}

func (d *delta) add(count facts.Count) {
	where := spot{d.placer.place(count.At), count.Series}
	d.spots[where] = append(d.spots[where], cells.Cell{Product: count.Product, Counts: count.Counts})
}

func (d *delta) withdraw(count facts.Count) {
	count.Counts = count.Counts.Neg()
	d.add(count)
}

func (d *delta) withdrawFrom(bucket ranking.Bucket, p cells.Product, counts ranking.Counts) {
	d.buckets[bucket] = append(d.buckets[bucket], cells.Cell{Product: p, Counts: counts.Neg()})
}

// Totals are what a row of buckets holds of its counts.
type Totals struct {
	Signals, Units int64 // if both are 0, the bucket has no data
	Views          cells.Checksum
}

// Add takes in one product's counts.
func (t *Totals) Add(p cells.Product, c *ranking.Counts) {
	t.Signals, t.Units, t.Views = t.Signals+c.Views+c.Likes+c.Orders, t.Units+c.Units, t.Views+cells.ChecksumOf(p, c.Views)
}

// packedDelta has one element in each column for each bucket that changes.
type packedDelta struct {
	series                           []int32
	grains                           []string
	slots, signals, units, checksums []int64
	cells                            [][]byte
}

func (d *delta) pack() packedDelta {
	lists := map[ranking.Bucket][][]cells.Cell{}
	for bucket, list := range d.buckets {
		lists[bucket] = append(lists[bucket], list)
	}
	addAt := func(where spot, list []cells.Cell) {
		where.eachBucket(where.series, func(bucket ranking.Bucket) { lists[bucket] = append(lists[bucket], list) })
	}
	for where, list := range d.spots {
		addAt(where, list)
	}
	for _, f := range d.folded {
		addAt(f.where, f.cells)
	}

	var out packedDelta
	for bucket, parts := range lists {
		if !d.definitions.Counts(bucket.Series) {
			continue
		}
		packed := cells.Pack(parts...)
		if len(packed) == 0 {
			continue
		}
		var totals Totals
		for _, list := range parts {
			for i := range list {
				totals.Add(list[i].Product, &list[i].Counts)
			}
		}
		out.series, out.grains, out.slots = append(out.series, int32(bucket.Series)), append(out.grains, string(bucket.Grain)), append(out.slots, bucket.Slot)
		out.signals, out.units = append(out.signals, totals.Signals), append(out.units, totals.Units)
		out.checksums, out.cells = append(out.checksums, totals.Views.Stored()), append(out.cells, packed)
	}
	return out
}

// queue appends the delta to the journal and stamps its buckets.
func (d *delta) queue(writes *pgx.Batch, version Version) {
	p := d.pack()
	if len(p.slots) == 0 {
		return
	}
	writes.Queue(`insert into journal (version, series, grain, slot, cells) select $1, * from unnest($2::integer[], $3::text[], $4::bigint[], $5::bytea[])`,
		version, p.series, p.grains, p.slots, p.cells)
	writes.Queue(`
		insert into buckets as b (version, series, grain, slot, signals, units, checksum)
		select $1, * from unnest($2::integer[], $3::text[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[])
		on conflict (series, grain, slot) do update
		set version = excluded.version, signals = b.signals + excluded.signals, units = b.units + excluded.units,
		    checksum = (b.checksum + excluded.checksum) & ((1::bigint << 62) - 1)`,
		version, p.series, p.grains, p.slots, p.signals, p.units, p.checksums)
}
