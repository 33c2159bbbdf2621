package rig

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
)

// connections is the size of the pools that baselines use. On a few cores, more only queue in the server.
const connections = 16

// Store is a database, and the Redis keys that start with its name.
type Store struct {
	Name  string
	Pool  *pgxpool.Pool
	Redis *redis.Client

	rig *Rig
	url string
}

// Empty is the origin of a store or a shop that starts with no data.
const Empty = "template0"

// NewStore returns a copy of a database that Keep made, or an Empty one.
func (r *Rig) NewStore(ctx context.Context, origin string) (*Store, error) {
	s := &Store{Name: r.newName(), Redis: r.redis, rig: r}
	// Copying files ends with a checkpoint, so earlier writes are not flushed while this store is measured.
	if _, err := r.postgres.Exec(ctx, fmt.Sprintf(`create database %s template %s strategy file_copy`, s.Name, origin)); err != nil {
		return nil, fmt.Errorf("create database: %w", err)
	}
	address, err := url.Parse(r.Stack.DatabaseURL)
	if err != nil {
		return nil, err
	}
	address.Path = s.Name
	s.url = address.String()
	// Baselines repeat a few simple statements, and should plan each only once.
	s.Pool, err = pgxpool.New(ctx, fmt.Sprint(s.url, "&plan_cache_mode=force_generic_plan&pool_max_conns=", connections))
	return s, err
}

// Close deletes the store.
func (s *Store) Close() {
	s.Pool.Close()
	tidy(s.Name, func(ctx context.Context) error {
		keys, err := s.Redis.Keys(ctx, s.Name+":*").Result()
		if len(keys) > 0 {
			err = s.Redis.Del(ctx, keys...).Err()
		}
		return errors.Join(err, s.rig.dropDatabase(ctx, s.Name))
	})
}

func (r *Rig) dropDatabase(ctx context.Context, name string) error {
	_, err := r.postgres.Exec(ctx, `drop database if exists `+name+` with (force)`)
	return err
}

// Keep makes a database that outlasts the run, unless it is there already. No role that load starts may outlast it.
func (r *Rig) Keep(ctx context.Context, name string, load func(*Store) error) error {
	var kept bool
	if err := r.postgres.QueryRow(ctx, `select exists (select from pg_database where datname = $1)`, name).Scan(&kept); err != nil || kept {
		return err
	}
	s, err := r.NewStore(ctx, Empty)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := load(s); err != nil {
		return fmt.Errorf("load %s: %w", name, err)
	}
	if _, err := s.Pool.Exec(ctx, `vacuum (freeze, analyze)`); err != nil {
		return err
	}
	s.Pool.Close()
	_, err = r.postgres.Exec(ctx, `alter database `+s.Name+` rename to `+name)
	return err
}

// WALBytes returns how many bytes of write-ahead log the server has ever written.
func (s *Store) WALBytes(ctx context.Context) (bytes int64, err error) {
	err = s.Pool.QueryRow(ctx, `select (pg_current_wal_insert_lsn() - '0/0')::bigint`).Scan(&bytes)
	return bytes, err
}

// DatabaseBytes returns the size of the database in bytes.
func (s *Store) DatabaseBytes(ctx context.Context) (bytes int64, err error) {
	err = s.Pool.QueryRow(ctx, `select pg_database_size(current_database())`).Scan(&bytes)
	return bytes, err
}

// VacuumAndCheckpoint does now what the server would do in the background after a large load.
func (s *Store) VacuumAndCheckpoint(ctx context.Context) error {
	_, vacuumErr := s.Pool.Exec(ctx, `vacuum (analyze)`)
	_, err := s.Pool.Exec(ctx, `checkpoint`)
	return errors.Join(vacuumErr, err)
}
