package devstack

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"
)

const database = "shelfrank"

var postgresSettings = []string{
	"listen_addresses=" + loopback,
	"unix_socket_directories=", // a socket's path may be no longer than about 100 bytes
	"max_connections=300",
	"shared_buffers=512MB",
	"work_mem=32MB",
	"maintenance_work_mem=256MB",
	"max_wal_size=4GB",
	"checkpoint_timeout=15min",
	"random_page_cost=1.1",
}

// preparePostgres finds the server and creates its cluster on first use. The cluster has a password,
// since a superuser can run programs and anybody on the machine can reach loopback.
func (s *Stack) preparePostgres(ctx context.Context, addr string) (*Process, error) {
	home := filepath.Join(s.Dir, "postgres")
	data, passwordFile := filepath.Join(home, "data"), filepath.Join(home, "password")
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	password, err := keep(passwordFile, rand.Text())
	if err != nil {
		return nil, err
	}
	wanted := postgresProgram
	version, err := os.ReadFile(filepath.Join(data, "PG_VERSION"))
	fresh := errors.Is(err, fs.ErrNotExist)
	if !fresh {
		major, parseErr := strconv.Atoi(strings.TrimSpace(string(version)))
		if err := errors.Join(err, parseErr); err != nil {
			return nil, fmt.Errorf("read the version of %s: %w", data, err)
		}
		wanted.oldest, wanted.newest = major, major
	}
	server, err := s.find(ctx, wanted)
	if err != nil {
		return nil, err
	}

	how := launch{stop: syscall.SIGINT, crash: syscall.SIGQUIT}
	if os.Geteuid() == 0 {
		how.start = startWithoutRoot
	}
	if fresh {
		if err := initCluster(ctx, how, filepath.Join(filepath.Dir(server), "initdb"), data, passwordFile); err != nil {
			return nil, fmt.Errorf("create the PostgreSQL cluster: %w", err)
		}
	}

	args := []string{"-D", data, "-p", portOf(addr)}
	for _, setting := range postgresSettings {
		args = append(args, "-c", setting)
	}
	if s.config.Disposable {
		args = append(args, "-c", "fsync=off", "-c", "full_page_writes=off")
	}
	urlOf := func(name string) string {
		return (&url.URL{Scheme: "postgres", User: url.UserPassword("shelfrank", password), Host: addr, Path: name, RawQuery: "sslmode=disable"}).String()
	}
	s.DatabaseURL = urlOf(database)
	p := s.process("postgres", addr, func() *exec.Cmd { return command(server, args...) },
		func(ctx context.Context) error { return ensureDatabase(ctx, urlOf("postgres")) })
	p.launch = how
	return p, nil
}

// initCluster builds the cluster aside, so that an interrupted first start leaves no half of one.
func initCluster(ctx context.Context, how launch, initdb, data, passwordFile string) error {
	aside := data + ".new"
	if err := os.RemoveAll(aside); err != nil {
		return err
	}
	if err := os.Mkdir(aside, 0o700); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		if err := handOver(aside); err != nil {
			return err
		}
	}
	create := command(initdb, "--pgdata", aside, "--username", "shelfrank", "--pwfile", passwordFile,
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C")
	if err := how.runQuietly(ctx, create); err != nil {
		return err
	}
	return os.Rename(aside, data)
}

func ensureDatabase(ctx context.Context, serverURL string) error {
	conn, err := pgx.Connect(ctx, serverURL)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	var exists bool
	if err := conn.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)", database).Scan(&exists); err != nil || exists {
		return err
	}
	_, err = conn.Exec(ctx, "CREATE DATABASE "+database)
	return err
}
