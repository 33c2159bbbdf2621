package importer

import (
	"context"
	"fmt"

	"github.com/shelfrank/shelfrank/internal/event"
)

// id is the key as a member of a file's idSet, so it leaves the file out.
func (k saleKey) id() string { return fmt.Sprint(k.order, "\x00", k.product, "\x00", k.version) }

// findWithoutUnits notes the products of which no row in their order has a quantity.
// If only rows that --skip-free has left out have one, those are not free: their price is in the others.
func findWithoutUnits(files []*file, sales []sale) {
	withoutUnits := map[saleKey]*sale{}
	for i := range sales {
		if s := &sales[i]; s.noQuantity && s.file >= 0 {
			withoutUnits[s.saleKey] = s
		}
	}
	for _, s := range sales {
		if !s.free {
			continue
		}
		if s.free = false; withoutUnits[s.saleKey] != nil {
			withoutUnits[s.saleKey].add(s)
			delete(withoutUnits, s.saleKey)
			files[s.file].pricedElsewhere.add(s.id())
		}
	}
	for key := range withoutUnits {
		files[key.file].withoutUnits.add(key.id())
	}
}

// correctTally corrects the file's tally by what findWithoutUnits found.
func (r *reading) correctTally(ctx context.Context, f *file) error {
	f.withoutUnits.seal()
	if f.pricedElsewhere.seal(); len(f.withoutUnits)+len(f.pricedElsewhere) == 0 {
		return nil
	}
	var found Tally
	err := r.eachEntry(ctx, f, f.chunks, func(row *entry) {
		switch e := row.event; {
		case e == nil:
		case row.free && r.isPricedElsewhere(f, e):
			if f.Skipped.decrement(skippedFree); row.rejection != nil {
				found.reject(*row.rejection)
			} else {
				found.Events.add(string(e.Type), 1)
				found.note(e)
			}
		case r.isWithoutUnits(f, e):
			if found.reject(f.withoutUnitsRejection(e)); row.rejection != nil {
				f.unreject(*row.rejection)
			} else {
				f.Events.decrement(string(e.Type))
				f.Notes.decrement(noteEmptyQuantity)
			}
		}
	})
	f.Tally.add(&found)
	return err
}

// isWithoutUnits reports whether e is a row of a product that has no quantity in its order.
func (r *reading) isWithoutUnits(f *file, e *event.Event) bool {
	return e.Row && e.Items[0].NoQuantity && f.withoutUnits.has(r.keyOf(e, 0, e.Items[0].ProductID).id())
}

// isPricedElsewhere reports whether e, which --skip-free has left out, has its price in another row.
func (r *reading) isPricedElsewhere(f *file, e *event.Event) bool {
	return f.pricedElsewhere.has(r.keyOf(e, 0, e.Items[0].ProductID).id())
}

func (f *file) withoutUnitsRejection(e *event.Event) Rejection {
	r := Rejection{File: f.name, Line: int(e.Origin.Offset), Reason: "quantity is empty in every row that the order has of this product"}
	if f.columns != nil {
		r.Column = f.columns.Column(event.Quantity)
	}
	return r
}
