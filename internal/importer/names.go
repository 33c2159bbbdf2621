package importer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// spellingsKept bounds the work for a name column that differs on every row. A further spelling takes the place
// and the count of the rarest (the Space-Saving algorithm), so a frequent one is found however late it first comes.
const spellingsKept = 64

// bookNames gives each product the name that the files spell most often; of equals, the lowest.
func (im *Importer) bookNames(ctx context.Context, r *reading, jobs []*job) error {
	type spelling struct {
		name  string
		count int
	}
	var last *job
	names := map[string][]spelling{}
	to := listener{name: func(id, name string) {
		known := names[id]
		if at := slices.IndexFunc(known, func(s spelling) bool { return s.name == name }); at >= 0 {
			known[at].count++
		} else if len(known) < spellingsKept {
			names[strings.Clone(id)] = append(known, spelling{strings.Clone(name), 1})
		} else {
			rarest := slices.MinFunc(known, func(a, b spelling) int { return a.count - b.count })
			known[slices.Index(known, rarest)] = spelling{strings.Clone(name), rarest.count + 1}
		}
	}}
	for _, j := range jobs {
		for i := 0; j.named && i < len(j.chunks); i++ {
			last = j
			if err := r.spool.replay(j.chunks[i], to); err != nil {
				return err
			}
		}
	}
	batch, left := (*ledger.Batch)(nil), len(names)
	for id, spellings := range names {
		if batch == nil {
			batch = im.Ledger.NewBatch(last.source)
			end := last.chunks[len(last.chunks)-1].through
			batch.Advance(move(last.source, end, end))
		}
		batch.Name(id, slices.MaxFunc(spellings, func(a, b spelling) int { return cmp.Or(a.count-b.count, strings.Compare(b.name, a.name)) }).name)
		if left--; left > 0 && batch.Rows() < batchRows {
			continue
		}
		if _, err := im.Ledger.Book(ctx, batch); errors.Is(err, ledger.ErrFenced) {
			return last.undoneMeanwhile()
		} else if err != nil {
			return err
		}
		batch = nil
	}
	return nil
}
