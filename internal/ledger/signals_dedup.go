package ledger

import (
	"context"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/fingerprint"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// identifiedSignal is a view, or the like, that has an id or a visitor, so its repeats can be detected.
type identifiedSignal struct {
	prints         [2]fingerprint.Print // of the id and of the visit, which hold within the hour
	hour           ranking.Hour
	where          seriesPlace
	product        int32
	idStart, idEnd uint32
	// A signal that names no time takes that of its arrival, so its repeat may fall in any hour. Its id gets a row in view_ids.
	timeless bool
}

// identifiedSignals keep their ids in one text. A backlog brings them by the hundred thousand, and pointers would slow the collector.
type identifiedSignals struct {
	signals []identifiedSignal
	ids     []byte
}

func (m *identifiedSignals) id(s *identifiedSignal) string { return string(m.ids[s.idStart:s.idEnd]) }

func (m *identifiedSignals) add(s identifiedSignal, id string) {
	s.idStart, s.idEnd = uint32(len(m.ids)), uint32(len(m.ids)+len(id))
	m.signals, m.ids = append(m.signals, s), append(m.ids, id...)
}

// addEvent adds s with the id and the fingerprints of e.
func (m *identifiedSignals) addEvent(e *event.Event, s identifiedSignal) {
	var id string
	if e.ID != "" {
		id = storedViewID(e.Type, e.ID)
		s.prints[0], s.timeless = fingerprint.Of(id), e.Timeless
	}
	if e.Visitor != "" {
		s.prints[1] = fingerprint.Of(string(e.Type), e.Visitor, e.ProductID, string(e.Segment))
	}
	m.add(s, id)
}

// countUnlessRepeated counts the signals whose id and visitor are both new, and remembers those.
// Their fingerprints must be under the shop's key. It changes the signals.
func (c *change) countUnlessRepeated(ctx context.Context, source Source, identified identifiedSignals, products []cells.Product, seriesOf seriesMapper, outcome *facts.Outcome) error {
	if len(identified.signals) == 0 {
		return nil
	}
	var repeats viewRepeats
	noteRepeat := func(s *identifiedSignal, owner Source) {
		outcome.Duplicates++
		if owner != Kafka && owner != source {
			if series, found := seriesOf(s.where.series); found {
				repeats.add(s, identified.id(s), series, owner, products[s.product])
			}
		}
	}
	signals, err := c.dropRepeatedIDs(ctx, source, identified, noteRepeat)
	if err != nil {
		return err
	}

	uses := hourUsesOf(signals)
	if err := c.readSeen(ctx, uses); err != nil {
		return err
	}
	for _, use := range uses {
		use.added = make([]byte, 0, use.prints*fingerprint.Size)
	}
	counted := signalLists{}
	for i := range signals {
		if i%warmedAtOnce == 0 {
			warm(uses, signals[i:min(i+warmedAtOnce, len(signals))])
		}
		s := &signals[i]
		if owner, isRepeat := uses[s.hour].addSignal(s, source); isRepeat {
			s.idEnd = s.idStart // a repeat keeps its id only if view_ids had it
			noteRepeat(s, owner)
		} else {
			counted.add(s.where, s.product)
		}
	}
	c.countSignals(counted, products, seriesOf)
	repeats.queue(&c.writes, source)
	return c.storeSeen(ctx, source, uses)
}

// hourUsesOf returns, for each hour of some signals, the pages and the number of their fingerprints.
func hourUsesOf(signals []identifiedSignal) map[ranking.Hour]*hourUse {
	uses := map[ranking.Hour]*hourUse{}
	for i := range signals {
		use := uses[signals[i].hour]
		if use == nil {
			use = new(hourUse)
			uses[signals[i].hour] = use
		}
		for _, p := range signals[i].prints {
			if p != (fingerprint.Print{}) {
				use.needsPage[p.Page()] = true
				use.prints++
			}
		}
	}
	return uses
}

const warmedAtOnce = 64

// warm brings the places of some signals' prints into the processor's cache together. One by one, each would wait for memory.
func warm(uses map[ranking.Hour]*hourUse, signals []identifiedSignal) {
	for _, set := range uses[signals[0].hour].sets {
		for i := range signals {
			set.Warm(signals[i].prints[0])
			set.Warm(signals[i].prints[1])
		}
	}
}

// addSignal moves a signal's new fingerprints into the hour. If any is left, the signal is a repeat, and owner is the source
// that brought it first. Of two owners it prefers one that stays for as long as the signal does: Kafka, or its own source.
func (u *hourUse) addSignal(s *identifiedSignal, source Source) (owner Source, isRepeat bool) {
	for i, p := range s.prints {
		if p == (fingerprint.Print{}) {
			continue
		}
		if first, isNew := u.add(p, source); isNew {
			u.added, s.prints[i] = p.Append(u.added), fingerprint.Print{}
		} else if !isRepeat || first == Kafka || first == source {
			owner, isRepeat = first, true
		}
	}
	return owner, isRepeat
}
