package feeds

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/mirror"
)

// productValue is what a destination should have for a product.
type productValue struct {
	id    string
	value float64
}

// destination takes values.
type destination interface {
	// send returns once the values have been applied. After an error, any of them may have been.
	send(context.Context, []productValue) (receipt, error)
	batchSize() int
}

// receipt says which values of a batch were not applied.
type receipt struct {
	absent  int
	refused map[string]refusal // by product id
}

type refusal struct {
	cause     string
	temporary bool
}

// spell gives an exact value a fraction even if it is whole, so that an index which guesses a field's type from it guesses right.
func (f Feed) spell(value float64) json.Number {
	if !f.Exact {
		return json.Number(strconv.FormatFloat(value, 'f', 0, 64))
	}
	text := strconv.FormatFloat(value, 'g', 8, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return json.Number(text)
}

func (s Syncer) syncValues(ctx context.Context, t *turn, secret string) (_ Result, err error) {
	ctx, disconnect := context.WithCancel(ctx)
	defer disconnect()
	sender, index := valueSender{turn: t, result: Result{unit: "Values"}}, ""
	switch t.To {
	case Meilisearch:
		sender.to, index, err = openMeilisearch(ctx, t, secret)
	case OpenSearch:
		sender.to, index, err = openOpenSearch(ctx, t.Feed, secret)
	case Kafka:
		sender.to, err = openKafka(ctx, t.Feed, s.Kafka)
	default:
		err = fmt.Errorf("this version of shelfrank cannot send to %s", t.To)
	}
	if err != nil {
		return sender.result, err
	}
	if index != t.state.Index {
		t.state.Index, t.resendFrom = index, 0
	}
	if err = s.readList(ctx, t.Feed, sender.takeValues); err == nil {
		err = sender.sendChanges(ctx)
	}
	return sender.result, err
}

// valueSender sends the values that differ from the record, in batches of whole pages.
type valueSender struct {
	*turn
	to     destination
	wanted [pageCount][]productValue
	result Result

	// The next batch, its pages, and those of its products that were unconfirmed before it.
	batch    []productValue
	pages    []*page
	repeated []string

	firstRefusal string
	worthRetry   bool
}

// takeValues works out what the destination should have. A variant that may be shown has its parent's value.
func (s *valueSender) takeValues(list listReader) {
	day := list.shelf.Day
	s.state.Scale = s.state.Scale.with(list.halfLife, day)
	values := make([]float64, list.Last()+1)
	for _, entry := range list.Listed(mirror.Group{}) {
		if values[entry.Product] = mirror.Points(entry.Value, list.halfLife, day); !s.Exact {
			values[entry.Product] = s.state.Scale.value(values[entry.Product], day)
		}
	}
	// An index may hold values that the record lacks, such as an earlier feed's, so resending sets all others to 0.
	withZeros := s.To.isIndex() && s.resendFrom < pageCount
	visibility := list.state.Visibility(list.Catalog, list.shelf.Segment)
	for number, value := range values {
		p := cells.Product(number)
		if parent := list.RankedAs(p); parent != p && !s.Apart && visibility.Listable(p) {
			value = values[parent]
		}
		if value > 0 {
			s.result.Listed++
		}
		if id := list.ID(p); id != "" && (value > 0 || withZeros) {
			page := &s.wanted[pageOf(id)]
			*page = append(*page, productValue{id, value})
		}
	}
}

func (s *valueSender) sendChanges(ctx context.Context) error {
	digests, err := s.readDigests(ctx)
	if err != nil {
		return err
	}
	var due []int
	for number, values := range &s.wanted {
		var digest int64
		for _, v := range values {
			digest += digestOf(v.id, v.value)
		}
		if number >= s.resendFrom || digest != digests[number] {
			due = append(due, number)
		}
	}
	for numbers := range slices.Chunk(due, 256) {
		pages, err := s.readPages(ctx, numbers)
		if err != nil {
			return err
		}
		for _, p := range pages {
			if s.add(p); len(s.batch) >= s.to.batchSize() {
				if err := s.flush(ctx, p.number+1); err != nil {
					return err
				}
			}
		}
	}
	switch err := s.flush(ctx, pageCount); {
	case err != nil || s.result.Refused == 0:
		return err
	case s.worthRetry:
		return fmt.Errorf("the destination is too busy for %d values, such as %s", s.result.Refused, s.firstRefusal)
	default:
		return fmt.Errorf("%w: %d, such as %s", ErrRefused, s.result.Refused, s.firstRefusal)
	}
}

// add puts the values of a page that are due in the batch, and marks them as unconfirmed.
func (s *valueSender) add(p *page) {
	wanted := make(map[string]float64, len(p.sent))
	for id := range p.sent {
		wanted[id] = 0
	}
	for _, v := range s.wanted[p.number] {
		wanted[v.id] = v.value
	}
	before := len(s.batch)
	for id, value := range wanted {
		if sent := p.sent[id]; sent != (sentValue{value, applied}) || p.number >= s.resendFrom {
			if sent.certainty == unconfirmed {
				s.repeated = append(s.repeated, id)
			}
			s.batch, p.sent[id] = append(s.batch, productValue{id, value}), sentValue{value, unconfirmed}
		}
	}
	if len(s.batch) > before {
		s.pages = append(s.pages, p)
	}
}

// flush sends the batch and records it. With that, all that was due before nextPage has been sent.
func (s *valueSender) flush(ctx context.Context, nextPage int) error {
	if len(s.batch) > 0 {
		if err := s.save(ctx, s.pages...); err != nil {
			return err
		}
		s.sentValues = true
		got, err := s.to.send(ctx, s.batch)
		if err != nil {
			return err
		}
		s.confirm(got)
	}
	s.resendFrom = max(s.resendFrom, nextPage)
	err := s.save(ctx, s.pages...)
	s.batch, s.pages, s.repeated = s.batch[:0], nil, nil
	return err
}

func (s *valueSender) confirm(got receipt) {
	s.result.Applied += len(s.batch) - got.absent - len(got.refused)
	s.result.Absent, s.result.Refused = s.result.Absent+got.absent, s.result.Refused+len(got.refused)
	certainties := map[string]certainty{} // of those that are not simply applied
	for _, id := range s.repeated {
		certainties[id] = reapplied
	}
	for id, r := range got.refused {
		if certainties[id], s.worthRetry = unconfirmed, s.worthRetry || r.temporary; s.firstRefusal == "" {
			s.firstRefusal = fmt.Sprintf("that of %q: %.300s", id, r.cause)
		}
	}
	for _, p := range s.pages {
		for id, sent := range p.sent {
			if sent.certainty == unconfirmed {
				p.sent[id] = sentValue{sent.value, certainties[id]}
			}
		}
	}
}
