package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/internal/event"
)

// attribute is a catalog field, numbered as it is stored.
type attribute int64

const (
	name attribute = iota
	fallbackName
	brand
	categories
	price
	imageURL
	parent
	hidden
	inStock
	attributeCount
)

var attributeOf = [event.FieldCount]attribute{
	event.ProductName: name, event.BrandName: brand, event.Categories: categories, event.Price: price,
	event.ImageURL: imageURL, event.ParentID: parent, event.Hidden: hidden, event.InStock: inStock,
}

// importsKept is for how many imports a field's old values are kept for undoing.
// Without a limit, a nightly catalog import would grow every product for ever.
const importsKept = 4

type catalogFact struct {
	source    Source
	attribute attribute
	at        int64
	text      string
}

// entry is what is known of one product's catalog fields. Of each field's facts, the last stands.
type entry []catalogFact

func (e entry) hear(heard []catalogFact) entry {
	e = append(e, heard...)
	// The sort is stable, so at equal times the later arrival stands.
	slices.SortStableFunc(e, func(a, b catalogFact) int {
		return cmp.Or(cmp.Compare(a.attribute, b.attribute), cmp.Compare(a.at, b.at))
	})

	kept := make(entry, 0, len(e))
	var sources []Source
	for i, fact := range slices.Backward(e) {
		if i+1 == len(e) || e[i+1].attribute != fact.attribute {
			sources = sources[:0]
		}
		// Kafka's facts are never undone, so nothing older than one of them can stand again.
		if slices.Contains(sources, fact.source) || slices.Contains(sources, Kafka) || fact.source != Kafka && len(sources) > importsKept {
			continue
		}
		kept, sources = append(kept, fact), append(sources, fact.source)
	}
	slices.Reverse(kept)
	return kept
}

func (e entry) standing() (fields [attributeCount]string) {
	for _, fact := range e {
		fields[fact.attribute] = fact.text
	}
	fields[name], fields[fallbackName] = cmp.Or(fields[name], fields[fallbackName]), ""
	return fields
}

func (c *change) bookCatalog(ctx context.Context, b *Batch, _ *Result) error {
	return c.reviseCatalog(ctx, slices.Collect(maps.Keys(b.catalog)), func(id string, e entry) entry { return e.hear(b.catalog[id]) })
}

// reviseCatalog lets revise change each product's facts, and updates the products whose fields that changes.
func (c *change) reviseCatalog(ctx context.Context, ids []string, revise func(id string, e entry) entry) error {
	var (
		changed, parents, moved []string
		columns                 [attributeCount][]string
	)
	err := c.reviseFacts(ctx, catalogFacts, ids, func(id string, stored *factReader, revised *factWriter) {
		e := readEntry(stored)
		before := e.standing()
		e = revise(id, e)
		e.write(revised)
		after := e.standing()
		if after == before {
			return
		}
		changed = append(changed, id)
		for a, text := range after {
			columns[a] = append(columns[a], text)
		}
		if before[parent] != after[parent] {
			moved = append(moved, id)
		}
		if before[parent] != after[parent] || before[inStock] != after[inStock] {
			parents = append(parents, before[parent], after[parent])
		}
	})
	if err != nil || len(changed) == 0 {
		return err
	}

	c.writes.Queue(`
		update products p
		set version = $1, name = nullif(f.name, ''), brand = nullif(f.brand, ''), categories = string_to_array(f.categories, E'\n'),
		    price = nullif(f.price, '')::numeric, image_url = nullif(f.image_url, ''), hidden = f.hidden = 'true', in_stock = f.in_stock <> 'false',
		    parent = case when f.parent not in ('', f.id) then (select number from products where id = f.parent) end
		from unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[], $10::text[])
		     f (id, name, brand, categories, price, image_url, parent, hidden, in_stock)
		where p.id = f.id`,
		c.version, changed, columns[name], columns[brand], columns[categories], columns[price], columns[imageURL], columns[parent], columns[hidden], columns[inStock])
	// A parent is stamped even if its stock stays, because gaining or losing a variant changes its counts.
	c.writes.Queue(`
		update products p set version = $1, sold_out = coalesce((select not bool_or(in_stock) from products where parent = p.number), false)
		where id = any($2)`, c.version, parents)
	// A product that is new has no past, so giving it a parent leaves published boards as they are.
	regrouped := slices.ContainsFunc(moved, func(id string) bool { return !c.numbers.isNew(c.numbers.byID[id]) })
	c.writes.Queue(`update ledger_head set catalog_version = version, families_version = case when $1 then version else families_version end`, regrouped)
	return nil
}

func (e entry) write(w *factWriter) {
	var last int64
	for _, fact := range e {
		w.fact(int64(fact.attribute), fact.source)
		w.ints(fact.at - last)
		w.text(fact.text)
		last = fact.at
	}
}

func readEntry(r *factReader) (e entry) {
	var at int64
	for r.more() {
		kind, source := r.fact()
		if kind < 0 || kind >= int64(attributeCount) {
			r.fail()
			break
		}
		at += r.int()
		e = append(e, catalogFact{source, attribute(kind), at, r.text()})
	}
	return e
}
