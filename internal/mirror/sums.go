package mirror

import (
	"bytes"
	"context"
	"errors"
	"sync"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Windows are the buckets that a board counts, and those of the time before that it also weighs.
type Windows struct {
	Own    ledger.Window
	Before ledger.Window // the zero Window if there is none
}

// DailyWindows returns the windows of a daily score, which includes the carry-over.
func DailyWindows(d ranking.Day) Windows {
	return Windows{ledger.DayBucket(d).Window(), ledger.DayBucket(d - 1).Window()}
}

// Changed returns when the counts in w last changed.
func (s *State) Changed(w Windows) ledger.Version {
	own, _ := s.Activity(w.Own)
	before, _ := s.Activity(w.Before)
	return max(own, before)
}

// Stamp returns the version of the last change that can show on a board of w.
func (s *State) Stamp(w Windows) ledger.Version {
	return max(s.Changed(w), s.CatalogVersion, s.WeightsVersion)
}

// Catalog lends the catalog to read.
func (s *State) Catalog(read func(*Catalog)) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	read(s.catalog)
}

// Read lends read a Ranker with the counts of w, at least as new as s.
func (s *State) Read(ctx context.Context, w Windows, read func(Ranker)) error {
	own, err := s.sum(ctx, w.Own)
	if err != nil {
		return err
	}
	before, err := s.sum(ctx, w.Before)
	if err != nil {
		return err
	}
	s.Catalog(func(c *Catalog) { read(s.Ranker(c, own.tally, before.tally)) })
	return nil
}

// sum is the counts of one window. It is loaded once, and then follows the journal.
type sum struct {
	weight int
	tally  *cells.Tally // guarded by memory.mu

	advancing sync.Mutex
	version   ledger.Version
}

func (s *State) sum(ctx context.Context, w ledger.Window) (*sum, error) {
	changed, _ := s.Activity(w)
	if changed == 0 {
		return new(sum), nil
	}
	held, err := s.sums.Get(ctx, w, 0, func(ctx context.Context) (*sum, error) {
		tally, err := s.ledger.Sum(ctx, w, cells.AllShards, s.Version)
		if err != nil {
			return nil, err
		}
		// Today's sum starts small and grows without being weighed again.
		weight := tally.Size()
		s.Catalog(func(c *Catalog) { weight = max(weight, 12*c.Size()) })
		return &sum{weight: min(weight, sumsBudget/4), tally: tally, version: s.Version}, nil
	})
	if err != nil {
		return nil, err
	}
	return held, s.advance(ctx, w, held, changed)
}

func (s *State) advance(ctx context.Context, w ledger.Window, held *sum, changed ledger.Version) error {
	held.advancing.Lock()
	defer held.advancing.Unlock()
	if held.version >= changed {
		return nil
	}

	var entries [][]byte
	err := s.ledger.Journal(ctx, w, held.version, s.Version, func(packed []byte) error {
		entries = append(entries, bytes.Clone(packed))
		return nil
	})
	tally := held.tally
	if errors.Is(err, ledger.ErrUnknownVersion) {
		entries = nil
		tally, err = s.ledger.Sum(ctx, w, cells.AllShards, s.Version)
	}
	if err != nil {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	held.tally, held.version = tally, 0 // no version, should an entry turn out damaged halfway
	for _, packed := range entries {
		if err := tally.AddPacked(packed); err != nil {
			return err
		}
	}
	held.version = s.Version
	return nil
}
