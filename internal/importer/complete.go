package importer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// completionName is the name of the stand-in file under which --complete hides products. It is a source of its own so that
// it can follow files that were imported before, and so that a later catalog can tell what it hid from what a person hid.
const completionName = "(--complete)"

// completion works out which products the files of a catalog lack, and which they bring back.
type completion struct {
	*Importer
	*reading
	segment        ranking.Segment
	combination    ranking.Combination
	earlierSources []ledger.Source // of the completions of earlier imports

	file               *file
	lacking, returning int
}

func (im *Importer) newCompletion(ctx context.Context, r *reading, earlier []registered) (*completion, error) {
	switch {
	case r.Complete && r.catalog.rows == 0:
		return nil, errors.New("--complete would hide every product, since the files have no valid row for the shop or for --segment; nothing was booked")
	case r.Complete && r.catalog.firstNoID != nil:
		return nil, fmt.Errorf("%s. --complete could hide that row's product, so nothing was booked: correct or remove the row", r.catalog.firstNoID)
	}
	shop, err := im.Ledger.Definitions(ctx)
	if err != nil {
		return nil, err
	}
	digest := sha256.New()
	for _, f := range r.files {
		digest.Write(f.digest)
	}
	c := &completion{Importer: im, reading: r, segment: r.Mapping.FixedSegment(), file: &file{name: completionName, digest: digest.Sum(nil)}}
	c.combination = shop.Segments.Number(c.segment)
	for _, e := range earlier {
		if e.Name == completionName {
			c.earlierSources = append(c.earlierSources, e.Source)
		}
	}
	if err := c.nameAncestors(ctx); err != nil {
		return nil, err
	}
	if err := c.eachLacking(ctx, func(ids []string) error { c.lacking += len(ids); return nil }); err != nil {
		return nil, err
	}
	return c, c.eachReturning(ctx, func(ids []string) error { c.returning += len(ids); return nil })
}

// nameAncestors adds the ancestors of the files' products to the named ones, since hiding a parent hides its variants.
// It follows the stored parents, except those that the files change.
func (c *completion) nameAncestors(ctx context.Context) error {
	var (
		id, parent  string
		hasVariants bool
		reached     = map[string]bool{}
		above       = map[string]string{} // the parents of products that have variants themselves
	)
	rows, _ := c.Pool.Query(ctx, `
		select p.id, parent.id, exists (select from products where parent = p.number)
		from products p join products parent on parent.number = p.parent`)
	if _, err := pgx.ForEachRow(rows, []any{&id, &parent, &hasVariants}, func() error {
		switch {
		case c.catalog.setsParent.has(id):
		case c.catalog.named.has(id):
			reached[parent] = true
		case hasVariants:
			above[id] = parent
		}
		return nil
	}); err != nil {
		return fmt.Errorf("read parents: %w", err)
	}
	for id := range reached {
		for id != "" {
			c.catalog.named.add(id)
			next := above[id]
			delete(above, id) // so that a loop ends
			id = next
		}
	}
	c.catalog.named.seal()
	return nil
}

func (r *reading) isCompletion(j *job) bool {
	return r.completion != nil && j.file == r.completion.file
}

// addTo adds the completion to a plan, if it has work or was interrupted.
func (c *completion) addTo(p *plan) {
	j := &job{file: c.file}
	for _, e := range p.earlier {
		if e.State == "started" && e.Name == completionName && slices.Equal(e.Digest, c.file.digest) {
			j.importID, j.source = e.Import, e.Source
		}
	}
	if j.importID != 0 || c.Complete && c.lacking+c.returning > 0 || len(p.jobs) > 0 && c.returning > 0 {
		p.jobs = append(p.jobs, j)
	}
}

// eachLacking calls do with pages of the products that are on show, and not in the files.
func (c *completion) eachLacking(ctx context.Context, do func(ids []string) error) error {
	var (
		number       cells.Product
		id           string
		availability []int32
	)
	hiddenHere := func(stored int32) bool {
		combination, flags := ledger.SegmentAvailability(stored).Split()
		return combination == c.combination && flags&ledger.Hidden != 0
	}
	for {
		var ids []string
		rows, _ := c.Pool.Query(ctx, `select number, id, availability from products where number > $1 and not hidden order by number limit $2`, number, batchProducts)
		read, err := pgx.ForEachRow(rows, []any{&number, &id, &availability}, func() error {
			if !c.catalog.named.has(id) && !slices.ContainsFunc(availability, hiddenHere) {
				ids = append(ids, id)
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("read products: %w", err)
		}
		if err := do(ids); err != nil || read.RowsAffected() < batchProducts {
			return err
		}
	}
}

// eachReturning calls do with pages of the products in the files that are hidden only because an earlier catalog lacked them.
func (c *completion) eachReturning(ctx context.Context, do func(ids []string) error) error {
	if len(c.earlierSources) == 0 {
		return nil
	}
	var (
		ids    []string
		id     string
		stored []byte
	)
	rows, _ := c.Pool.Query(ctx, `select id, facts from catalog_facts where sources && $1`, c.earlierSources)
	_, err := pgx.ForEachRow(rows, []any{&id, &stored}, func() error {
		if !c.catalog.named.has(id) {
			return nil
		}
		values, err := facts.DecodeProduct(stored)
		var inForce facts.Value
		for _, v := range values {
			if v.Key == (facts.Key{Combination: c.combination, Field: facts.Hidden}) {
				inForce = v
			}
		}
		if inForce.Text == "true" && slices.Contains(c.earlierSources, inForce.Source) {
			ids = append(ids, id)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("read hidden products: %w", err)
	}
	for page := range slices.Chunk(ids, batchProducts) {
		if err := do(page); err != nil {
			return err
		}
	}
	return nil
}

// book must run after the files are booked, so that a hidden value in their rows is kept.
func (c *completion) book(ctx context.Context, j *job) error {
	setHidden := func(text string) func([]string) error {
		return func(ids []string) error {
			if len(ids) == 0 {
				return nil
			}
			return c.bookAfterRows(ctx, j, func(batch *ledger.Batch) {
				for _, id := range ids {
					batch.Add(&event.Event{
						Type: event.Updated, Kind: event.IsUpdate, Segment: c.segment, At: c.rules.Now, ProductID: id,
						Changes: []event.Change{{Field: event.Hidden, Text: text}},
					})
				}
			})
		}
	}
	if err := c.eachReturning(ctx, setHidden("")); err != nil || !c.Complete {
		return err
	}
	return c.eachLacking(ctx, setHidden("true"))
}
