package keys

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/ops"
)

// watchInterval keeps a change well within a second of every replica. It is a
// poll, since LISTEN does not work behind PgBouncer.
const watchInterval = 250 * time.Millisecond

const markBytes = 6

// head is the newest version of the keys that a replica knows of.
type head struct {
	version int64
	// marks are the sorted beginnings of all hashes. A secret with one of them is not
	// counted as a guess, so a flood of guesses never locks out a key that was issued.
	marks [][]byte
}

func (h *head) mayHold(hash digest) bool {
	_, found := slices.BinarySearchFunc(h.marks, hash[:markBytes], slices.Compare)
	return found
}

// Watch follows changes to the keys until ctx ends.
func (v *Verifier) Watch(ctx context.Context) {
	var group sync.WaitGroup
	group.Go(func() { ops.Repeat(ctx, "watch keys", watchInterval, v.readHead) })
	group.Go(func() { ops.Repeat(ctx, "share key changes", watchInterval, v.relayVersion) })
	group.Wait()
}

// Ready returns nil once the keys in PostgreSQL have been read. A later outage does
// not undo that: it would take every replica out of service at once.
func (v *Verifier) Ready() error {
	if !v.started.Load() {
		return errors.New("PostgreSQL cannot be reached, or its schema needs `shelfrank migrate`")
	}
	return nil
}

func (v *Verifier) readHead(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	known := v.head.Load().version
	if v.outage.Load() {
		known = 0 // a version that came through Redis came without its marks
	}
	var next head
	err := v.store.pool.QueryRow(ctx, `
		select version, case when version <> $1 then array(select substr(hash, 1, $2) from api_keys order by 1) end
		from api_keys_head`, known, markBytes).Scan(&next.version, &next.marks)
	if err == nil && next.version != known {
		v.head.Store(&next)
		v.started.Store(true)
	}
	v.outage.Store(err != nil)
	if err != nil {
		return fmt.Errorf("read the version of the keys: %w", err)
	}
	return nil
}

// relayVersion tells replicas that are cut off from PostgreSQL what the others see there.
func (v *Verifier) relayVersion(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	name, known := v.prefix+"version", v.head.Load()
	if v.started.Load() && !v.outage.Load() {
		return v.redis.Set(ctx, name, known.version, v.settings.KeyTTL).Err()
	}
	version, err := v.redis.Get(ctx, name).Int64()
	if version > known.version && v.outage.Load() {
		v.head.CompareAndSwap(known, &head{version: version, marks: known.marks})
	}
	if errors.Is(err, redis.Nil) {
		return nil
	}
	return err
}
