package importer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// catalog is what the files of a catalog import say when they are read together.
type catalog struct {
	named   idSet // in a row, valid or not, or as a parent; a completion adds those above them
	placed  idSet // whose parent a row sets or clears
	hidden  idSet
	rows    int        // valid ones, of the import's own segment
	unnamed *Rejection // the first rejected row whose product is unknown

	onShow map[string]claim // of each id that has several rows, the last that is on show
	shared []string         // the ids that several products claim
}

// claim is what tells the product of one row from another with the same id.
type claim struct{ parent, name, hidden string }

func claimOf(e *event.Event) (c claim) {
	for _, change := range e.Changes {
		switch {
		case change.Field == event.ParentID && change.Text != e.ProductID:
			c.parent = change.Text
		case change.Field == event.ProductName:
			c.name = change.Text
		case change.Field == event.Hidden:
			c.hidden = change.Text
		}
	}
	return c
}

func (c claim) clone() claim {
	return claim{strings.Clone(c.parent), strings.Clone(c.name), strings.Clone(c.hidden)}
}

// rivals reports whether two rows describe different products. Otherwise the later only changes the earlier.
func (c claim) rivals(other claim) bool {
	if c.parent != "" && other.parent != "" && c.parent != other.parent {
		return true
	}
	return c.name != other.name && !slices.Contains([]string{c.name, other.name, c.hidden, other.hidden}, "")
}

func (c *catalog) shows(claim claim) bool {
	return claim.hidden != "true" && !c.hidden.has(claim.parent)
}

// outclaimed reports whether e is of a hidden product whose id belongs to one on show.
func (c *catalog) outclaimed(e *event.Event) bool {
	winner, contested := c.onShow[e.ProductID]
	return contested && e.Segment == "" && !c.shows(claimOf(e)) && winner.rivals(claimOf(e))
}

// reviewCatalog reads all the files, those that were imported before included.
func (r *reading) reviewCatalog(ctx context.Context) error {
	var claimed idSet
	c, segment := &r.catalog, r.Mapping.FixedSegment()
	for _, f := range r.files {
		err := r.replayAll(ctx, f, listener{
			event:     func(e *event.Event) { c.note(e, segment, &claimed) },
			rejection: func(rejection Rejection, payload string) { rejection.File = f.name; c.noteRejected(rejection, payload) },
		})
		if err != nil {
			return err
		}
	}
	c.named.seal()
	c.hidden.seal()
	c.placed.seal()
	if repeated := claimed.seal(); len(repeated) > 0 {
		return r.settleClaims(ctx, repeated)
	}
	return nil
}

func (c *catalog) note(e *event.Event, segment ranking.Segment, claimed *idSet) {
	own := claimOf(e)
	if c.named.add(e.ProductID); own.parent != "" {
		c.named.add(own.parent)
	}
	if e.Segment == segment {
		c.rows++
	}
	if e.Segment != "" {
		return
	}
	if slices.ContainsFunc(e.Changes, func(change event.Change) bool { return change.Field == event.ParentID }) {
		c.placed.add(e.ProductID)
	}
	if claimed.add(e.ProductID); own.hidden == "true" {
		c.hidden.add(e.ProductID)
	}
}

func (c *catalog) noteRejected(r Rejection, payload string) {
	var d event.Draft
	if d.ReadJSON(payload) == nil && !d.Values[event.ProductID].Blank() && !strings.HasPrefix(r.Reason, event.ProductID.String()) {
		c.named.add(d.Values[event.ProductID].Text)
		c.named.add(d.Values[event.ParentID].Text)
	} else if c.unnamed == nil {
		c.unnamed = &r
	}
}

func (r *reading) settleClaims(ctx context.Context, repeated idSet) error {
	c, last, shared := &r.catalog, map[string]claim{}, map[string]bool{}
	c.onShow = map[string]claim{}
	for _, f := range r.files {
		err := r.eachEvent(ctx, f, func(e *event.Event) {
			if e.Segment != "" || !repeated.has(e.ProductID) {
				return
			}
			id, own := strings.Clone(e.ProductID), claimOf(e).clone()
			if own.rivals(last[id]) {
				shared[id] = true
			}
			if last[id] = own; c.shows(own) {
				c.onShow[id] = own
			}
		})
		if err != nil {
			return err
		}
	}
	maps.DeleteFunc(c.onShow, func(id string, _ claim) bool { return !shared[id] })
	c.shared = slices.Sorted(maps.Keys(shared))
	for _, f := range r.files {
		err := r.eachEvent(ctx, f, func(e *event.Event) {
			if c.outclaimed(e) {
				f.Events.take(string(e.Type))
				f.Skipped.add("a hidden product, whose id one on show has too", 1)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
