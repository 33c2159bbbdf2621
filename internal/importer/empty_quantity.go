package importer

import (
	"context"
	"fmt"

	"github.com/shelfrank/shelfrank/internal/event"
)

// String leaves the file out, since each keeps its own set.
func (k saleKey) String() string { return fmt.Sprint(k.order, "\x00", k.product, "\x00", k.version) }

// findUnitless notes the products of which no row in their order has a quantity.
func findUnitless(files []*file, sales []sale) {
	for i := range sales {
		if s := &sales[i]; s.noQuantity && s.file >= 0 {
			files[s.file].unitless.add(s.String())
		}
	}
}

// rejectUnitless moves the rows that findUnitless found from the file's events to its rejections.
func (r *reading) rejectUnitless(ctx context.Context, f *file) error {
	if f.unitless.seal(); len(f.unitless) == 0 {
		return nil
	}
	var found Tally
	err := r.eachEvent(ctx, f, func(e *event.Event) {
		if f.isUnitless(e) {
			found.reject(f.unitlessRejection(e))
			f.Events.take(string(e.Type))
			f.Notes.take(noteEmptyQuantity)
		}
	})
	f.Tally.add(&found)
	return err
}

func (f *file) isUnitless(e *event.Event) bool {
	return len(e.Items) == 1 && e.Items[0].NoQuantity && f.unitless.has(keyOf(e, 0, e.Items[0].ProductID).String())
}

func (f *file) unitlessRejection(e *event.Event) Rejection {
	r := Rejection{File: f.name, Line: int(e.Origin.Offset), Reason: "quantity is empty in every row that the order has of this product"}
	if f.columns != nil {
		r.Column = f.columns.Column(event.Quantity)
	}
	return r
}
