package devstack

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Env returns the settings, as NAME=value, that point shelfrank at this stack.
func (s *Stack) Env() []string {
	env := []string{
		"SHELFRANK_DATABASE_URL=" + s.DatabaseURL,
		"SHELFRANK_REDIS_URL=" + s.RedisURL,
		"SHELFRANK_KAFKA_BROKERS=" + s.Kafka.Addr,
		"SHELFRANK_KAFKA_TOPICS=" + strings.Join(s.Topics, ","),
		"SHELFRANK_TEMPORAL_ADDRESS=" + s.Temporal.Addr,
		"SHELFRANK_TEMPORAL_UI_URL=" + s.TemporalUIURL,
		"SHELFRANK_HTTP_ADDR=" + s.HTTPAddr,
		"SHELFRANK_TIMEZONE=" + s.Timezone,
		"SHELFRANK_ADMIN_KEY=" + s.AdminKey,
		"SHELFRANK_PUBLIC_SCORES=" + cmp.Or(os.Getenv("SHELFRANK_PUBLIC_SCORES"), "true"),
	}
	if s.config.Namespace != "" {
		env = append(env, "SHELFRANK_NAMESPACE="+s.config.Namespace)
	}
	// Left out otherwise, so that roles started by hand do not all want the same port.
	if slices.ContainsFunc(s.startedRoles(), isAPI) {
		env = append(env, "SHELFRANK_OPS_ADDR="+s.OpsAddr)
	}
	return env
}

func isAPI(p *Process) bool { return p.Name == "api" }

// TestEnv returns the settings that package testenv reads.
func (s *Stack) TestEnv() []string {
	return []string{
		"SHELFRANK_TEST_DATABASE_URL=" + s.DatabaseURL,
		"SHELFRANK_TEST_REDIS_URL=" + s.RedisURL,
		"SHELFRANK_TEST_TEMPORAL_ADDRESS=" + s.Temporal.Addr,
		"SHELFRANK_TEST_BINARY=" + s.Binary,
	}
}

// EnvFile is where [Stack.WriteEnv] writes. It exists only while the stack is ready.
func (s *Stack) EnvFile() string { return filepath.Join(s.Dir, "env") }

// WriteEnv announces that the stack is ready by writing [Stack.Env] to [Stack.EnvFile].
func (s *Stack) WriteEnv() error {
	return writeWhole(s.EnvFile(), strings.Join(s.Env(), "\n")+"\n")
}

func (s *Stack) withdrawEnv() { _ = os.Remove(s.EnvFile()) }

// Command prepares a shelfrank command that works on this stack.
func (s *Stack) Command(args ...string) *exec.Cmd {
	cmd := command(s.Binary, args...)
	cmd.Env = append(os.Environ(), s.Env()...)
	return cmd
}

// Migrate brings the schema up to date.
func (s *Stack) Migrate(ctx context.Context) error {
	if err := ordinary.runQuietly(ctx, s.Command("migrate")); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	return nil
}

// StartRoles starts one API, one consumer and one worker.
func (s *Stack) StartRoles(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, role := range []string{"api", "consumer", "worker"} {
		group.Go(func() error {
			_, err := s.StartRole(ctx, role)
			return err
		})
	}
	return group.Wait()
}

// StartRole starts one more "api", "consumer" or "worker" and waits until it is ready. Its settings are
// those of this process, overridden by [Stack.Env] and then by the NAME=value settings given. Every API but
// the first needs a SHELFRANK_HTTP_ADDR of its own, such as one from [FreeAddr].
func (s *Stack) StartRole(ctx context.Context, role string, settings ...string) (*Process, error) {
	opsAddr, err := FreeAddr(ctx)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	if role == "api" && !slices.ContainsFunc(s.roles, isAPI) {
		opsAddr = s.OpsAddr
	}
	p := s.process(role, opsAddr,
		func() *exec.Cmd {
			cmd := s.Command(role)
			cmd.Env = slices.Concat(cmd.Env, settings, []string{"SHELFRANK_OPS_ADDR=" + opsAddr})
			return cmd
		},
		func(ctx context.Context) error { return getOK(ctx, "http://"+opsAddr+"/readyz") })
	s.roles = append(s.roles, p)
	s.mu.Unlock()
	return p, p.Start(ctx)
}

// Run runs any program to its end, or stops it when ctx ends. Like every process of the stack it cannot
// outlive this one. The folders of the servers' programs are added to its PATH, for psql, redis-cli and temporal.
func (s *Stack) Run(ctx context.Context, args, env []string) error {
	// The shell looks the program up on the longer PATH.
	cmd := command("/bin/sh", append([]string{"-c", `exec "$@"`, "shelfrank dev"}, args...)...)
	path := strings.Join(append([]string{os.Getenv("PATH")}, s.programDirs...), string(os.PathListSeparator))
	cmd.Env = slices.Concat(env, []string{"PATH=" + path})
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	// A background process group that read the terminal would be suspended.
	if input, err := os.Stdin.Stat(); err == nil && input.Mode()&os.ModeCharDevice == 0 {
		cmd.Stdin = os.Stdin
	}
	return ordinary.run(ctx, cmd)
}
