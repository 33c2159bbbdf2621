// Package devstack runs a whole shelfrank on loopback: PostgreSQL, Redis, Temporal, a Kafka broker and the
// three roles, each a [Process] that can be stopped, killed and started again by itself. It is behind
// `shelfrank dev`, and serves fault tests and benchmarks too:
//
//	stack, err := devstack.Open(ctx, devstack.Config{Dir: dir, Binary: binary, FreePorts: true})
//	defer stack.Close()
//	err = stack.Start(ctx)
//	err = stack.Migrate(ctx)
//	consumer, err := stack.StartRole(ctx, "consumer")
//	stack.Redis.Kill()
//	err = stack.Redis.Start(ctx)
package devstack

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/ops"
)

// Config describes a stack. Only Dir and Binary are required.
type Config struct {
	// Dir holds the data, the logs and the keys. It is created if need be.
	Dir string
	// Binary is the shelfrank binary, which runs the roles and the broker.
	Binary string
	// FreePorts picks unused ports in place of the usual ones.
	FreePorts bool
	// Disposable trades durability for speed: no fsync, and Redis and Temporal keep their data in memory.
	Disposable bool
	// HTTPAddr overrides the address of the API.
	HTTPAddr string
	// Timezone is shop time. It defaults to the one that Dir was first used with, or else UTC.
	Timezone string
	// AdminKey defaults to a random key that is kept in Dir.
	AdminKey string
	// Namespace is SHELFRANK_NAMESPACE.
	Namespace string
	// Topics are created at the start. The default is catalog-events and order-events.
	Topics []string
	// Progress is told about installations and restarts.
	Progress io.Writer
}

// Stack is a set of servers and roles that share one data folder.
type Stack struct {
	Postgres, Redis, Temporal, Kafka *Process

	// Dir is the absolute path of the data folder.
	Dir           string
	Binary        string
	DatabaseURL   string
	RedisURL      string
	TemporalUIURL string
	// TemporalCLI is the path of the `temporal` program, which may not be on PATH.
	TemporalCLI string
	// HTTPAddr and OpsAddr are where the first API listens.
	HTTPAddr, OpsAddr  string
	Timezone, AdminKey string
	Topics             []string

	config      Config
	lock        *os.File
	programDirs []string

	mu    sync.Mutex
	roles []*Process
}

// Open locks the data folder, chooses the ports, and finds or installs the servers. It starts nothing.
func Open(ctx context.Context, config Config) (*Stack, error) {
	if len(config.Topics) == 0 {
		config.Topics = []string{"catalog-events", "order-events"}
	}
	if config.Progress == nil {
		config.Progress = io.Discard
	}
	dir, err := filepath.Abs(config.Dir)
	if err != nil {
		return nil, err
	}
	lock, err := claimDir(ctx, dir)
	if err != nil {
		return nil, err
	}
	s := &Stack{Dir: dir, Binary: config.Binary, Topics: config.Topics, config: config, lock: lock}
	if err := s.prepare(ctx); err != nil {
		_ = lock.Close()
		return nil, err
	}
	return s, nil
}

func (s *Stack) prepare(ctx context.Context) (err error) {
	s.withdrawEnv() // left by a stack that was killed
	if err := s.keepSettings(); err != nil {
		return err
	}
	// PostgreSQL and Redis avoid their usual ports, where a machine that has them is likely to run them.
	var postgres, redis, temporal, temporalUI, kafka string
	for _, port := range []struct {
		what   string
		usual  int
		chosen *string
		given  string
	}{
		{what: "PostgreSQL", usual: 15432, chosen: &postgres},
		{what: "Redis", usual: 16379, chosen: &redis},
		{what: "Temporal", usual: 7233, chosen: &temporal},
		{what: "the Temporal Web UI", usual: 8233, chosen: &temporalUI},
		{what: "Kafka", usual: 9092, chosen: &kafka},
		{what: "the API", usual: 8080, chosen: &s.HTTPAddr, given: s.config.HTTPAddr},
		{what: "the API's metrics", usual: 19090, chosen: &s.OpsAddr},
	} {
		if s.config.FreePorts && port.given == "" {
			*port.chosen, err = FreeAddr(ctx)
		} else {
			*port.chosen = cmp.Or(port.given, loopbackAddr(port.usual))
			err = claim(ctx, port.what, *port.chosen)
		}
		if err != nil {
			return err
		}
	}

	s.Kafka = s.prepareKafka(kafka)
	if s.Redis, err = s.prepareRedis(ctx, redis); err != nil {
		return err
	}
	if s.Temporal, err = s.prepareTemporal(ctx, temporal, temporalUI); err != nil {
		return err
	}
	s.Postgres, err = s.preparePostgres(ctx, postgres)
	return err
}

func (s *Stack) keepSettings() error {
	zone, err := keep(filepath.Join(s.Dir, "timezone"), cmp.Or(s.config.Timezone, "UTC"))
	if err != nil {
		return err
	}
	if s.config.Timezone != "" && s.config.Timezone != zone {
		return fmt.Errorf("the data in %s is in the time zone %s: leave out --timezone, or give %s another --dir", s.Dir, zone, s.config.Timezone)
	}
	key, err := keep(filepath.Join(s.Dir, "admin-key"), rand.Text()+rand.Text())
	s.Timezone, s.AdminKey = zone, cmp.Or(s.config.AdminKey, key)
	return err
}

func (s *Stack) find(ctx context.Context, p program) (string, error) {
	path, err := p.find(ctx, s.config.Progress)
	if err != nil {
		return "", err
	}
	s.programDirs = append(s.programDirs, filepath.Dir(path))
	return path, nil
}

func (s *Stack) process(name, addr string, command func() *exec.Cmd, probe func(context.Context) error) *Process {
	return &Process{
		Name: name, Addr: addr, Log: filepath.Join(s.Dir, "logs", name+".log"),
		launch: ordinary, probe: probe,
		command: func() *exec.Cmd {
			cmd := command()
			// Sharing the lock makes the next stack wait for the last process of a killed one, and its port.
			cmd.ExtraFiles = []*os.File{s.lock}
			return cmd
		},
	}
}

func (s *Stack) servers() []*Process { return []*Process{s.Postgres, s.Redis, s.Temporal, s.Kafka} }

func (s *Stack) startedRoles() []*Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.roles)
}

// Start starts the four servers and waits until they answer and the topics exist.
func (s *Stack) Start(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, server := range s.servers() {
		group.Go(func() error { return server.Start(ctx) })
	}
	return group.Wait()
}

// Supervise starts each server and role again when it ends. It returns nil once ctx has ended, and an
// error when one of them does not come back.
func (s *Stack) Supervise(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, p := range append(s.servers(), s.startedRoles()...) {
		group.Go(func() error {
			for {
				select {
				case <-ctx.Done():
					return ctx.Err()
				case <-p.Done():
				}
				if err := ops.Sleep(ctx, restartPause); err != nil {
					return err
				}
				fmt.Fprintf(s.config.Progress, "%s ended; starting it again. Its log is %s\n", p.Name, p.Log)
				if err := p.Start(ctx); err != nil {
					return err
				}
			}
		})
	}
	if err := group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// Close stops the roles, then the servers, and unlocks the folder. The data stays.
func (s *Stack) Close() {
	s.withdrawEnv()
	for _, processes := range [][]*Process{s.startedRoles(), s.servers()} {
		var stopping sync.WaitGroup
		for _, p := range processes {
			stopping.Go(p.Stop)
		}
		stopping.Wait()
	}
	_ = s.lock.Close()
}
