package importer

import (
	"context"
	"fmt"

	"github.com/shelfrank/shelfrank/internal/event"
)

// String leaves the file out, since each keeps its own set.
func (k saleKey) String() string { return fmt.Sprint(k.order, "\x00", k.product, "\x00", k.version) }

// findUnitless notes the products of which no row in their order has a quantity.
// If only rows that --skip-free has left out have one, those are not free: their price is in the others.
func findUnitless(files []*file, sales []sale) {
	unitless := map[saleKey]*sale{}
	for i := range sales {
		if s := &sales[i]; s.noQuantity && s.file >= 0 {
			unitless[s.saleKey] = s
		}
	}
	for _, s := range sales {
		if !s.free {
			continue
		}
		if s.free = false; unitless[s.saleKey] != nil {
			unitless[s.saleKey].add(s)
			delete(unitless, s.saleKey)
			files[s.file].pricedApart.add(s.String())
		}
	}
	for key := range unitless {
		files[key.file].unitless.add(key.String())
	}
}

// tallyUnitless corrects the file's tally by what findUnitless found.
func (r *reading) tallyUnitless(ctx context.Context, f *file) error {
	f.unitless.seal()
	if f.pricedApart.seal(); len(f.unitless)+len(f.pricedApart) == 0 {
		return nil
	}
	var found Tally
	to := r.everyRow(func(e *event.Event, waiting *Rejection) {
		if !r.isUnitless(f, e) {
			return
		}
		if found.reject(f.unitlessRejection(e)); waiting != nil {
			f.unreject(*waiting)
			return
		}
		f.Events.take(string(e.Type))
		f.Notes.take(noteEmptyQuantity)
	})
	to.free = r.everyRow(func(e *event.Event, waiting *Rejection) {
		if !r.isPricedApart(f, e) {
			return
		}
		if f.Skipped.take(skippedFree); waiting != nil {
			waiting.File = f.name
			found.reject(*waiting)
			return
		}
		found.Events.add(string(e.Type), 1)
		found.note(e)
	})
	err := r.replayAll(ctx, f, *to)
	f.Tally.add(&found)
	return err
}

// hasUnits reports whether e is a row that can give units to the others of its product.
func hasUnits(e *event.Event) bool { return e.Row && len(e.Items) == 1 && e.Items[0].Quantity != 0 }

// isUnitless reports whether e, which may be nil, is a row of a product that has no quantity in its order.
func (r *reading) isUnitless(f *file, e *event.Event) bool {
	return e != nil && len(e.Items) == 1 && e.Items[0].NoQuantity && f.unitless.has(r.keyOf(e, 0, e.Items[0].ProductID).String())
}

// isPricedApart reports whether e, which may be nil, is a row that only seemed free.
func (r *reading) isPricedApart(f *file, e *event.Event) bool {
	return e != nil && hasUnits(e) && f.pricedApart.has(r.keyOf(e, 0, e.Items[0].ProductID).String())
}

func (f *file) unitlessRejection(e *event.Event) Rejection {
	r := Rejection{File: f.name, Line: int(e.Origin.Offset), Reason: "quantity is empty in every row that the order has of this product"}
	if f.columns != nil {
		r.Column = f.columns.Column(event.Quantity)
	}
	return r
}
