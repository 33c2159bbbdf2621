package feeds

import (
	"context"
	"fmt"
	"slices"
)

// A sync never holds the values of the whole catalog, however long its destination keeps it waiting.
const (
	// pagesAtOnce are read together, with their products' values.
	pagesAtOnce = pageCount / 16
	// maxHeld ends a batch whose pages have so many products, since a few changes can lie in all the pages.
	maxHeld = 150_000
)

// sender sends the values that differ from the record, in batches of whole pages.
type sender struct {
	*lease
	syncer Syncer
	to     destination
	batch  batch
	result Result

	firstRefusal     string
	temporaryRefusal bool
}

// batch is what is sent next.
type batch struct {
	values []productValue
	pages  []*page
	held   int // products in those pages
	// repeated are the products that an earlier sync left unconfirmed.
	repeated []string
}

func (s Syncer) syncValues(ctx context.Context, l *lease, secret string) (Result, error) {
	ctx, closeDestination := context.WithCancel(ctx)
	defer closeDestination()
	to, indexID, err := s.openDestination(ctx, l, secret)
	run := sender{lease: l, syncer: s, to: to, result: Result{unit: "Values"}}
	if err != nil {
		return run.result, err
	}
	if indexID != l.state.IndexID {
		l.state.IndexID, l.resendFrom = indexID, 0
	}
	err = run.sendChanges(ctx)
	return run.result, err
}

func (s *sender) sendChanges(ctx context.Context) error {
	due, err := s.duePages(ctx)
	if err != nil {
		return err
	}
	for numbers := range slices.Chunk(due, pagesAtOnce) {
		if err := s.sendPages(ctx, numbers); err != nil {
			return err
		}
	}
	switch err := s.flush(ctx, pageCount); {
	case err != nil || s.result.Refused == 0:
		return err
	case s.temporaryRefusal:
		return fmt.Errorf("the destination is too busy for %d values, such as %s", s.result.Refused, s.firstRefusal)
	default:
		return fmt.Errorf("%w: %d, such as %s", ErrRefused, s.result.Refused, s.firstRefusal)
	}
}

// eachValue calls visit with the present value of each product that include accepts.
func (s *sender) eachValue(ctx context.Context, include func(id string) bool, visit func(productValue)) error {
	return s.syncer.readList(ctx, s.Feed, func(list listReader) {
		s.state.Scale = s.state.Scale.with(list.halfLife, list.shelf.Day)
		for id, value := range list.points(include) {
			if value > 0 && !s.Exact {
				value = s.state.Scale.value(value, list.shelf.Day)
			}
			visit(productValue{id, value})
		}
	})
}

// duePages returns the numbers of the pages that have something to send.
func (s *sender) duePages(ctx context.Context) (due []int, err error) {
	difference, err := s.readDigests(ctx)
	if err != nil {
		return nil, err
	}
	err = s.eachValue(ctx, func(string) bool { return true }, func(v productValue) {
		if v.value > 0 {
			difference[pageOf(v.id)] -= digestOf(v.id, v.value)
			s.result.Listed++
		}
	})
	for number := range pageCount {
		if number >= s.resendFrom || difference[number] != 0 {
			due = append(due, number)
		}
	}
	return due, err
}

// sendPages adds what is due in some pages to the batch, and sends that whenever it is full.
func (s *sender) sendPages(ctx context.Context, numbers []int) error {
	pages, err := s.readPages(ctx, numbers)
	if err != nil {
		return err
	}
	var (
		included [pageCount]bool
		values   [pageCount][]productValue
	)
	for _, number := range numbers {
		included[number] = true
	}
	if err := s.eachValue(ctx, func(id string) bool { return included[pageOf(id)] }, func(v productValue) {
		number := pageOf(v.id)
		values[number] = append(values[number], v)
	}); err != nil {
		return err
	}
	for _, p := range pages {
		s.batch.add(p, values[p.number], p.number >= s.resendFrom)
		if len(s.batch.values) >= s.to.batchSize() || s.batch.held >= maxHeld {
			if err := s.flush(ctx, p.number+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// add takes those of a page's present values that differ from the record, and marks them there as unconfirmed.
// With resend it takes all, even zeros: the destination may have values that the record lacks, from an earlier feed or a restore.
func (b *batch) add(p *page, present []productValue, resend bool) {
	wanted := make(map[string]float64, len(present))
	for id := range p.sent {
		wanted[id] = 0 // unless it is still in the catalog
	}
	for _, v := range present {
		wanted[v.id] = v.value
	}
	before := len(b.values)
	for id, value := range wanted {
		if sent := p.sent[id]; resend || sent != (sentValue{value, applied}) {
			if sent.certainty == unconfirmed {
				b.repeated = append(b.repeated, id)
			}
			b.values, p.sent[id] = append(b.values, productValue{id, value}), sentValue{value, unconfirmed}
		}
	}
	if len(b.values) > before {
		b.pages, b.held = append(b.pages, p), b.held+len(p.sent)
	}
}

// flush sends the batch and records it. With that, all that was due before nextPage has been sent.
func (s *sender) flush(ctx context.Context, nextPage int) error {
	b := s.batch
	s.batch = batch{}
	if len(b.values) > 0 {
		if err := s.save(ctx, b.pages...); err != nil {
			return err
		}
		s.sentValues = true
		got, err := s.to.send(ctx, b.values)
		if err != nil {
			return err
		}
		b.confirm(got)
		s.count(len(b.values), got)
	}
	s.resendFrom = max(s.resendFrom, nextPage)
	return s.save(ctx, b.pages...)
}

// confirm marks the values that the destination has not refused.
func (b *batch) confirm(got receipt) {
	exceptions := map[string]certainty{} // all others are applied
	for _, id := range b.repeated {
		exceptions[id] = reapplied
	}
	for id := range got.refused {
		exceptions[id] = unconfirmed
	}
	for _, p := range b.pages {
		for id, sent := range p.sent {
			if sent.certainty == unconfirmed {
				p.sent[id] = sentValue{sent.value, exceptions[id]}
			}
		}
	}
}

func (s *sender) count(sent int, got receipt) {
	s.result.Applied += sent - got.absent - len(got.refused)
	s.result.Absent += got.absent
	s.result.Refused += len(got.refused)
	for id, r := range got.refused {
		s.temporaryRefusal = s.temporaryRefusal || r.temporary
		if s.firstRefusal == "" {
			s.firstRefusal = fmt.Sprintf("that of %q: %.300s", id, r.cause)
		}
	}
}
