//go:build chaos

package chaos

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/shelfrank/shelfrank/internal/devstack"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/partitions"
)

// kind is one kind of fault. inject returns once the fault has happened and its target runs again.
type kind struct {
	// lane names what the fault takes hold of. Those of one lane come in turn; lanes overlap freely.
	lane, name string
	// share is how often it comes in a long run, against the others. Those that stall a lane for ten seconds come less.
	share  int
	inject injector
}

type injector func(context.Context, *rand.Rand) error

// Statements that traps wait for.
const (
	takesLedger   = `update ledger_head set version`
	movesPosition = `insert into positions`
	publishes     = `insert into boards select`
	sumsPartition = `(?s)select cells, signal_cells from staged_shards.*?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})`
)

const bookingUnanswered = "cut after a booking's COMMIT"

func (s *shop) kinds() []kind {
	kinds := []kind{
		{"consumer", "frozen until its partitions are taken", 1, s.outliveConsumer(takesLedger)},
		{"consumer", "frozen while it holds the ledger", 1, s.outliveConsumer(movesPosition)},
		{"consumer", "cut before a booking's COMMIT", 2, cut(&s.consumers, movesPosition, beforeCommit)},
		{"consumer", bookingUnanswered, 2, cut(&s.consumers, movesPosition, afterCommit)},
		{"worker", "timed-out activity beside its retry", 1, s.outliveActivity},
		{"worker", "cut before a publication's COMMIT", 1, cut(&s.workers, publishes, beforeCommit)},
		{"worker", "cut after a publication's COMMIT", 1, cut(&s.workers, publishes, afterCommit)},
		{"redis", "kill -9", 2, crash(s.Redis)},
		{"redis", "frozen", 2, freeze(s.Redis)},
		{"redis", "emptied", 3, func(ctx context.Context, _ *rand.Rand) error { return s.redis.FlushAll(ctx).Err() }},
		{"redis", "one key evicted", 3, s.evictKey},
		{"redis", "out of memory", 2, s.exhaustRedis},
		{"redis", "back from an old snapshot", 2, s.rewindRedis},
		{"postgres", "crash", 2, crash(s.Postgres)},
		{"temporal", "kill -9", 1, crash(s.Temporal)},
	}
	for _, r := range []*role{&s.apis, &s.consumers, &s.workers} {
		lane := r.processes[0].Name
		kinds = append(kinds,
			kind{lane, "kill -9", 2, crash(r.processes...)},
			kind{lane, "frozen", 2, freeze(r.processes...)},
			kind{lane, "SIGTERM", 1, restart((*devstack.Process).Stop, r.processes)})
	}
	return kinds
}

func linger(ctx context.Context, random *rand.Rand, most time.Duration) error {
	return ops.Sleep(ctx, most/4+time.Duration(random.Int64N(int64(most*3/4))))
}

func crash(processes ...*devstack.Process) injector {
	return restart((*devstack.Process).Kill, processes)
}

func restart(end func(*devstack.Process), processes []*devstack.Process) injector {
	return func(ctx context.Context, random *rand.Rand) error {
		p := processes[random.IntN(len(processes))]
		select {
		case <-p.Done():
			return errors.New("the process had ended by itself")
		default:
		}
		end(p)
		return errors.Join(linger(ctx, random, time.Second), p.Start(ctx))
	}
}

func freeze(processes ...*devstack.Process) injector {
	return func(ctx context.Context, random *rand.Rand) error {
		return whileFrozen(processes[random.IntN(len(processes))], func() error { return linger(ctx, random, 3*time.Second) })
	}
}

func whileFrozen(p *devstack.Process, wait func() error) error {
	return errors.Join(p.Signal(syscall.SIGSTOP), wait(), p.Signal(syscall.SIGCONT))
}

func cut(r *role, statement string, at moment) injector {
	return func(ctx context.Context, _ *rand.Rand) error {
		_, release, err := r.catch(ctx, statement, at)
		release()
		return err
	}
}

// outliveConsumer freezes a consumer in the middle of a booking, and wakes it when the other has moved every position.
func (s *shop) outliveConsumer(statement string) injector {
	return func(ctx context.Context, _ *rand.Rand) error {
		caught, release, err := s.consumers.catch(ctx, statement, atStatement)
		defer release()
		if err != nil {
			return err
		}
		return whileFrozen(caught.process, func() error { return s.awaitProgress(ctx, partitions.ID{}) })
	}
}

// awaitProgress waits until more has been booked of every partition but one.
func (s *shop) awaitProgress(ctx context.Context, except partitions.ID) error {
	const positions = `array(select next_offset from positions where (stream, partition) <> ($1, $2) order by stream, partition)`
	var before []int64
	if err := await(ctx, "the positions can be read", func(ctx context.Context) error {
		return s.pool.QueryRow(ctx, `select `+positions, except.Topic, except.Partition).Scan(&before)
	}); err != nil {
		return err
	}
	return s.awaitSQL(ctx, "the partitions are booked", `select bool_and(now > before) from unnest(`+positions+`, $3::bigint[]) p (now, before)`,
		except.Topic, except.Partition, before)
}

// outliveActivity freezes a worker in the middle of a build's step, and wakes it when the other has begun that step again.
func (s *shop) outliveActivity(ctx context.Context, _ *rand.Rand) error {
	caught, release, err := s.workers.catch(ctx, sumsPartition, atStatement)
	defer release()
	if err != nil {
		return err
	}
	const retries = `(select sum(attempts - 1) from run_steps where run_id = $1)`
	return whileFrozen(caught.process, func() error {
		var before int64
		if err := await(ctx, "the run can be read", func(ctx context.Context) error {
			return s.pool.QueryRow(ctx, `select `+retries, caught.match).Scan(&before)
		}); err != nil {
			return err
		}
		return s.awaitSQL(ctx, "the other worker retries the step", `select status <> 'running' or `+retries+` > $2 from runs where id = $1`, caught.match, before)
	})
}

func (s *shop) evictKey(ctx context.Context, random *rand.Rand) error {
	pattern := "*{live}:day:" + s.calendar.Day(time.Now()).String() + []string{"", ":cursor"}[random.IntN(2)]
	return await(ctx, "there is a key to evict", func(ctx context.Context) error {
		keys, err := s.redis.Keys(ctx, pattern).Result()
		if err != nil || len(keys) == 0 {
			return errors.Join(err, errors.New("no key matches "+pattern))
		}
		return s.redis.Del(ctx, keys...).Err()
	})
}

func (s *shop) exhaustRedis(ctx context.Context, random *rand.Rand) error {
	return errors.Join(s.redis.ConfigSet(ctx, "maxmemory", "1").Err(), linger(ctx, random, 4*time.Second), s.redis.ConfigSet(ctx, "maxmemory", "0").Err())
}

func (s *shop) rewindRedis(ctx context.Context, random *rand.Rand) error {
	data, snapshot := filepath.Join(s.Dir, "redis"), filepath.Join(s.Dir, "redis-snapshot")
	s.Redis.Stop()
	if err := errors.Join(os.CopyFS(snapshot, os.DirFS(data)), s.Redis.Start(ctx), ops.Sleep(ctx, 2*time.Second), linger(ctx, random, 3*time.Second)); err != nil {
		return err
	}
	s.Redis.Kill()
	return errors.Join(os.RemoveAll(data), os.Rename(snapshot, data), s.Redis.Start(ctx))
}
