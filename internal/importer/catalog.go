package importer

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// catalog is what the review finds in the files of a catalog import.
type catalog struct {
	named      idSet // in a row, valid or not, or as a parent; a completion adds their ancestors
	setsParent idSet // whose parent a row sets or clears
	hidden     idSet
	rows       int        // valid ones, of the import's own segment
	firstNoID  *Rejection // the first rejected row whose product is unknown

	shared  []string         // the ids that several products claim
	winners map[string]claim // for each of those, the last claim that is on show, if there is one
}

// claim is a row's claim to its id: the fields that tell two products with one id apart.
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

// conflictsWith reports whether two rows describe different products. Otherwise the later only changes the earlier.
func (c claim) conflictsWith(other claim) bool {
	if c.parent != "" && other.parent != "" && c.parent != other.parent {
		return true
	}
	return c.name != other.name && !slices.Contains([]string{c.name, other.name, c.hidden, other.hidden}, "")
}

func (c *catalog) isShown(claim claim) bool {
	return claim.hidden != "true" && !c.hidden.has(claim.parent)
}

// losesID reports whether e is of a hidden product whose id belongs to one on show.
func (c *catalog) losesID(e *event.Event) bool {
	winner, contested := c.winners[e.ProductID]
	return contested && e.Segment == "" && !c.isShown(claimOf(e)) && winner.conflictsWith(claimOf(e))
}

// reviewCatalog reads all the files, those that were imported before included.
func (r *reading) reviewCatalog(ctx context.Context) error {
	var claimed idSet
	c, segment := &r.catalog, r.Mapping.FixedSegment()
	for _, f := range r.files {
		err := r.eachEntry(ctx, f, f.chunks, func(row *entry) {
			if row.rejection != nil {
				c.noteRejected(*row.rejection, row.payload)
			} else {
				c.note(row.event, segment, &claimed)
			}
		})
		if err != nil {
			return err
		}
	}
	c.named.seal()
	c.hidden.seal()
	c.setsParent.seal()
	if repeated := claimed.seal(); len(repeated) > 0 {
		return r.resolveClaims(ctx, repeated)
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
		c.setsParent.add(e.ProductID)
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
	} else if c.firstNoID == nil {
		c.firstNoID = &r
	}
}

// resolveClaims decides which product has each id that stands in several rows.
func (r *reading) resolveClaims(ctx context.Context, repeated idSet) error {
	c, last, shared := &r.catalog, map[string]claim{}, map[string]bool{}
	c.winners = map[string]claim{}
	for _, f := range r.files {
		err := r.eachEvent(ctx, f, func(e *event.Event) {
			if e.Segment != "" || !repeated.has(e.ProductID) {
				return
			}
			id, own := strings.Clone(e.ProductID), claimOf(e).clone()
			if own.conflictsWith(last[id]) {
				shared[id] = true
			}
			if last[id] = own; c.isShown(own) {
				c.winners[id] = own
			}
		})
		if err != nil {
			return err
		}
	}
	maps.DeleteFunc(c.winners, func(id string, _ claim) bool { return !shared[id] })
	c.shared = slices.Sorted(maps.Keys(shared))
	for _, f := range r.files {
		err := r.eachEvent(ctx, f, func(e *event.Event) {
			if c.losesID(e) {
				f.Events.decrement(string(e.Type))
				f.Skipped.add("a hidden product, whose id one on show has too", 1)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// eachEvent calls do with the valid events of f.
func (r *reading) eachEvent(ctx context.Context, f *file, do func(*event.Event)) error {
	return r.eachEntry(ctx, f, f.chunks, func(row *entry) {
		if row.rejection == nil {
			do(row.event)
		}
	})
}
