package importer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// spellingsKept bounds the work for a name column that differs on every row. A further spelling takes the place
// and the count of the rarest (the Space-Saving algorithm), so a frequent one is found however late it first comes.
const spellingsKept = 64

// nameCounts are the spellings of each product's name.
type nameCounts map[string][]nameCount

type nameCount struct {
	name  string
	count int
}

func (n nameCounts) add(id, name string) {
	known := n[id]
	if at := slices.IndexFunc(known, func(c nameCount) bool { return c.name == name }); at >= 0 {
		known[at].count++
	} else if len(known) < spellingsKept {
		n[strings.Clone(id)] = append(known, nameCount{strings.Clone(name), 1})
	} else {
		rarest := slices.MinFunc(known, func(a, b nameCount) int { return a.count - b.count })
		known[slices.Index(known, rarest)] = nameCount{strings.Clone(name), rarest.count + 1}
	}
}

// mostFrequent returns a product's most frequent name; of equals, the one that sorts first.
func (n nameCounts) mostFrequent(id string) string {
	return slices.MaxFunc(n[id], func(a, b nameCount) int { return cmp.Or(a.count-b.count, strings.Compare(b.name, a.name)) }).name
}

// bookNames names the products after the productName column of the files, under the last file that has one.
func (im *Importer) bookNames(ctx context.Context, r *reading, jobs []*job) error {
	var last *job
	names := nameCounts{}
	for _, j := range jobs {
		for _, c := range j.nameChunks {
			written, err := r.spool.read(c)
			if err != nil {
				return err
			}
			for in := varint.NewReader(written); in.More(); {
				names.add(in.Text(), in.Text())
			}
			last = j
		}
	}
	for ids := range slices.Chunk(slices.Collect(maps.Keys(names)), batchProducts) {
		if err := im.bookAfterRows(ctx, last, func(batch *ledger.Batch) {
			for _, id := range ids {
				batch.Name(id, names.mostFrequent(id))
			}
		}); err != nil {
			return err
		}
	}
	return nil
}
