package importer

import (
	"cmp"
	"context"

	"github.com/shelfrank/shelfrank/internal/event"
)

// review finds what no single row shows, in the files that a plan would book. It can take long, so it holds no lock.
func (im *Importer) review(ctx context.Context, r *reading, p plan) (err error) {
	if r.Kind == Products {
		if err = r.reviewCatalog(ctx); err == nil {
			r.completion, err = im.newCompletion(ctx, r, p.earlier)
		}
		return err
	}
	c := comparison{ledger: im.Ledger, earlier: p.earlier, currency: r.rules.Shop.Currency}
	for _, j := range p.jobs {
		c.files = append(c.files, j.file)
	}
	return r.reviewOrders(ctx, c)
}

// replayAll gives the entries of a file as they were read.
func (r *reading) replayAll(ctx context.Context, f *file, to listener) error {
	for _, c := range f.chunks {
		if err := cmp.Or(ctx.Err(), r.spool.replay(c, to)); err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) eachEvent(ctx context.Context, f *file, do func(*event.Event)) error {
	return r.replayAll(ctx, f, listener{event: do})
}

// reviewed returns a listener that passes on to another what the review has left of a file's entries.
func (r *reading) reviewed(f *file, to listener) listener {
	if len(f.unitless)+len(f.pricedApart)+len(r.catalog.onShow) == 0 {
		return to
	}
	take, reject := to.event, to.filled().rejection
	to.event = func(e *event.Event) {
		if r.isUnitless(f, e) {
			d := e.Draft(r.rules.Calendar.Zone)
			d.Items[0][event.Quantity] = event.Value{Kind: event.Text}
			reject(f.unitlessRejection(e), string(d.JSON()))
		} else if !r.catalog.outclaimed(e) {
			take(e)
		}
	}
	// A replay sees one row at a time, so a waiting row that must never count gets the reason that lasts.
	to.rejection = func(row Rejection, payload string) {
		if e := r.waitingEvent(row, payload); r.isUnitless(f, e) {
			row = f.unitlessRejection(e)
		}
		reject(row, payload)
	}
	to.free = &listener{
		event: func(e *event.Event) {
			if r.isPricedApart(f, e) {
				take(e)
			}
		},
		rejection: func(row Rejection, payload string) {
			if r.isPricedApart(f, r.waitingEvent(row, payload)) {
				reject(row, payload)
			}
		},
	}
	return to
}
