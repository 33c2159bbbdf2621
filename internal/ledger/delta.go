package ledger

import (
	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// delta is what one change adds to the buckets.
type delta struct {
	placer      placer
	definitions *Definitions
	// byPlace holds the counts of facts. Each goes to its day and its hour, in its combination and in the whole shop.
	byPlace map[seriesPlace][]cells.Cell
	// signals holds the counts of views and the like, which go the same way. They come as whole lists, too long to copy.
	signals []cellList
	// buckets hold corrections of what is stored, which name their buckets one by one.
	buckets map[ranking.Bucket][]cells.Cell
}

type cellList struct {
	where seriesPlace
	cells []cells.Cell
}

func newDelta(p placer, d *Definitions) delta {
	return delta{placer: p, definitions: d, byPlace: map[seriesPlace][]cells.Cell{}, buckets: map[ranking.Bucket][]cells.Cell{}}
}

func (d *delta) add(count facts.Count) {
	where := seriesPlace{d.placer.place(count.At), count.Series}
	d.byPlace[where] = append(d.byPlace[where], cells.Cell{Product: count.Product, Counts: count.Counts})
}

func (d *delta) withdraw(count facts.Count) {
	count.Counts = count.Counts.Neg()
	d.add(count)
}

func (d *delta) withdrawFrom(bucket ranking.Bucket, p cells.Product, counts ranking.Counts) {
	d.buckets[bucket] = append(d.buckets[bucket], cells.Cell{Product: p, Counts: counts.Neg()})
}

// packedDelta has one element in each column for each bucket that changes.
type packedDelta struct {
	series                           []int32
	grains                           []string
	slots, signals, units, checksums []int64
	cells                            [][]byte
}

func (p *packedDelta) add(bucket ranking.Bucket, totals Totals, packed []byte) {
	p.series = append(p.series, int32(bucket.Series))
	p.grains = append(p.grains, string(bucket.Grain))
	p.slots = append(p.slots, bucket.Slot)
	p.signals = append(p.signals, totals.Signals)
	p.units = append(p.units, totals.Units)
	p.checksums = append(p.checksums, totals.Views.Stored())
	p.cells = append(p.cells, packed)
}

// pack adds up and packs the cells of each bucket. It leaves out removed series, and buckets in which everything cancels out.
func (d *delta) pack() packedDelta {
	lists := map[ranking.Bucket][][]cells.Cell{}
	for bucket, list := range d.buckets {
		lists[bucket] = append(lists[bucket], list)
	}
	addAt := func(where seriesPlace, list []cells.Cell) {
		where.eachBucket(where.series, func(bucket ranking.Bucket) { lists[bucket] = append(lists[bucket], list) })
	}
	for where, list := range d.byPlace {
		addAt(where, list)
	}
	for _, list := range d.signals {
		addAt(list.where, list.cells)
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
		out.add(bucket, totals, packed)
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
