package devstack_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/devstack"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func config(t *testing.T) devstack.Config {
	t.Helper()
	return devstack.Config{Dir: filepath.Join(t.TempDir(), "my shop's data"), Binary: testenv.Binary(t), FreePorts: true}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEachServerComesBackFromAKillWithItsData(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	stack, err := devstack.Open(ctx, config(t))
	must(t, err)
	defer stack.Close()
	must(t, stack.Start(ctx))
	crash := func(t *testing.T, server *devstack.Process) {
		t.Helper()
		before := server.PID()
		server.Kill()
		must(t, server.Start(ctx))
		if server.PID() == before {
			t.Errorf("%s is still the same process", server.Name)
		}
	}

	t.Run("postgres", func(t *testing.T) {
		execute := func(statement string) {
			conn, err := pgx.Connect(ctx, stack.DatabaseURL)
			must(t, err)
			_, err = conn.Exec(ctx, statement)
			must(t, err)
			must(t, conn.Close(ctx))
		}
		execute("CREATE TABLE kept ()")
		crash(t, stack.Postgres)
		execute("SELECT FROM kept")
	})
	t.Run("redis", func(t *testing.T) {
		rdb := redis.NewClient(&redis.Options{Addr: stack.Redis.Addr})
		defer func() { _ = rdb.Close() }()
		must(t, rdb.Set(ctx, "kept", 1, 0).Err())
		crash(t, stack.Redis)
		must(t, rdb.Get(ctx, "kept").Err())
	})
	t.Run("kafka", func(t *testing.T) {
		producer, err := kgo.NewClient(kgo.SeedBrokers(stack.Kafka.Addr))
		must(t, err)
		must(t, producer.ProduceSync(ctx, &kgo.Record{Topic: "order-events", Value: []byte("kept")}).FirstErr())
		producer.Close()
		crash(t, stack.Kafka)
		consumer, err := kgo.NewClient(kgo.SeedBrokers(stack.Kafka.Addr), kgo.ConsumeTopics("order-events"))
		must(t, err)
		defer consumer.Close()
		testenv.Eventually(t, "the record is read again", func() bool {
			records := consumer.PollFetches(nil).Records() //nolint:staticcheck // a nil context means "do not wait"
			return len(records) == 1 && string(records[0].Value) == "kept"
		})
	})
	t.Run("temporal", func(t *testing.T) {
		temporal, err := connect.Temporal{Address: stack.Temporal.Addr}.Client()
		must(t, err)
		defer temporal.Close()
		_, err = temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: "kept", TaskQueue: "idle"}, "Anything")
		must(t, err)
		crash(t, stack.Temporal)
		testenv.Eventually(t, "the workflow is found again", func() bool {
			_, err := temporal.DescribeWorkflow(ctx, "kept", "")
			return err == nil
		})
	})
}

func wantRefusal(t *testing.T, config devstack.Config, advice ...string) {
	t.Helper()
	stack, err := devstack.Open(t.Context(), config)
	if err == nil {
		stack.Close()
		t.Fatal("the stack was opened")
	}
	for _, words := range advice {
		if !strings.Contains(err.Error(), words) {
			t.Errorf("%q does not say %q", err, words)
		}
	}
}

func TestFolderHasOneUserAndKeepsItsSettings(t *testing.T) {
	t.Parallel()
	config := config(t)
	config.Timezone = "Asia/Seoul"
	first, err := devstack.Open(t.Context(), config)
	must(t, err)
	wantRefusal(t, config, "another `shelfrank dev`", "--dir")
	first.Close()

	config.Timezone = "Europe/Paris"
	wantRefusal(t, config, "Asia/Seoul", "--timezone")

	config.Timezone = ""
	second, err := devstack.Open(t.Context(), config)
	must(t, err)
	defer second.Close()
	if second.Timezone != "Asia/Seoul" || second.AdminKey != first.AdminKey || len(second.AdminKey) < 32 {
		t.Errorf("got zone %s and key %q, want Asia/Seoul and the first run's long key %q", second.Timezone, second.AdminKey, first.AdminKey)
	}
}

func TestTakenPortSaysWhatToDo(t *testing.T) {
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = listener.Close() }()
	config := config(t)
	config.HTTPAddr = listener.Addr().String()
	wantRefusal(t, config, config.HTTPAddr, "the API", "--free-ports")
}

// bareMachine leaves only the given shell scripts on PATH, and an empty cache.
func bareMachine(t *testing.T, scripts map[string]string) {
	t.Helper()
	dir := t.TempDir()
	for name, script := range scripts {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o700))
	}
	for _, name := range []string{"PATH", "HOME", "XDG_CACHE_HOME", "MAMBA_EXE", "CONDA_EXE"} {
		t.Setenv(name, dir)
	}
}

func TestWithoutAnInstallerTheCommandIsNamed(t *testing.T) {
	config := config(t)
	bareMachine(t, map[string]string{"redis-server": "echo Redis server v=6.2.1"})
	wantRefusal(t, config, "redis-server 7 or later", "apt install redis-server", "brew install redis", "micromamba")
}

func TestFailedInstallationIsShownAndTriedAgain(t *testing.T) {
	config := config(t)
	bareMachine(t, map[string]string{"conda": `echo "no network for $*"; exit 1`})
	for range 2 {
		wantRefusal(t, config, "no network for create", "--channel conda-forge redis-server=8.")
	}
}
