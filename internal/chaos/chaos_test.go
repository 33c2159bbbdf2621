//go:build chaos

package chaos

import (
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

var (
	seed   = flag.Uint64("seed", 1, "chooses the traffic and the faults")
	faults = flag.Int("faults", 110, "how many faults to inject; every kind comes at least once, and with -short only once")
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // the harness's own clients would report every outage
	os.Exit(m.Run())
}

// faultPause is the mean time between the starts of two faults, unless a lane falls behind.
const faultPause = 1250 * time.Millisecond

func TestChaos(t *testing.T) {
	t.Parallel()
	s := newShop(t, testenv.Binary(t), *seed, 2)
	s.useBrokers()
	s.traffic.open()
	var boardsRead, runs atomic.Int64
	stopReading := s.background(s.readers(&boardsRead)...)
	stopWork := s.background(append(s.workflowRunners(&runs), s.traffic.flow, s.changeRates)...)

	count := *faults
	if testing.Short() {
		count = 0
	}
	random := rand.New(rand.NewPCG(*seed, 3))
	survived := s.inject(deal(append(s.kinds(), s.brokers.kinds()...), count, random), random)
	stopWork()
	c := s.wantExact()
	stopReading()

	s.must(s.awaitSQL(t.Context(), "every run has ended and left nothing staged", `
		select not (exists (select from runs where status = 'running') or exists (select from staged_shards) or exists (select from staged_boards))`))
	for _, p := range s.roles() {
		select {
		case <-p.Done():
			s.find("a %s ended by itself", p.Name)
		default:
		}
	}
	s.wantNoFindings()
	if boardsRead.Load() == 0 || runs.Load() == 0 {
		t.Fatalf("readers got %d boards and %d workflows succeeded", boardsRead.Load(), runs.Load())
	}

	var table strings.Builder
	total := 0
	for _, name := range slices.Sorted(maps.Keys(survived)) {
		total += survived[name]
		fmt.Fprintf(&table, "%4d  %s\n", survived[name], name)
	}
	t.Logf("seed %d: survived %d faults\n%s%d events, %d dead letters and gaps, %d workflow runs, %d whole boards read\n%d counts and %d boards equal the oracle: 0 lost, 0 doubled",
		*seed, total, &table, c.events, len(c.rejected), runs.Load(), boardsRead.Load(), c.counts, c.boards)
}

// deal returns every kind once and then, up to count, each by its share, all shuffled.
func deal(kinds []kind, count int, random *rand.Rand) []kind {
	var deck []kind
	for _, k := range kinds {
		deck = append(deck, slices.Repeat([]kind{k}, k.share)...)
	}
	shuffle := func(list []kind) { random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] }) }
	dealt := slices.Clone(kinds)
	for len(dealt) < count {
		shuffle(deck)
		dealt = append(dealt, deck[:min(len(deck), count-len(dealt))]...)
	}
	shuffle(dealt)
	return dealt
}

// inject injects the faults, each lane's in turn, and counts them by kind.
func (s *shop) inject(plan []kind, random *rand.Rand) map[string]int {
	var (
		mu       sync.Mutex
		injected = map[string]int{}
		lastOf   = map[string]chan struct{}{}
		started  = time.Now()
	)
	group, ctx := errgroup.WithContext(s.t.Context())
	for i, fault := range plan {
		due := time.Duration((float64(i) + random.Float64()) * float64(faultPause))
		name, own := fault.lane+": "+fault.name, rand.New(rand.NewPCG(random.Uint64(), 0))
		previous, done := lastOf[fault.lane], make(chan struct{})
		lastOf[fault.lane] = done
		group.Go(func() error {
			defer close(done)
			if previous != nil {
				<-previous
			}
			if err := ops.Sleep(ctx, time.Until(started.Add(due))); err != nil {
				return err
			}
			began := time.Now()
			if err := fault.inject(ctx, own); err != nil {
				return fmt.Errorf("%s, from %s: %w", name, began.Format(time.TimeOnly), err)
			}
			s.t.Logf("%s %5.1fs  %s", began.Format(time.TimeOnly), time.Since(began).Seconds(), name)
			mu.Lock()
			defer mu.Unlock()
			injected[name]++
			return nil
		})
	}
	s.must(group.Wait())
	return injected
}
