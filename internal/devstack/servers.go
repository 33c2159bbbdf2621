package devstack

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/redis/go-redis/v9"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

func (s *Stack) prepareRedis(ctx context.Context, addr string) (*Process, error) {
	server, err := s.find(ctx, redisProgram)
	if err != nil {
		return nil, err
	}
	data := filepath.Join(s.Dir, "redis")
	if err := os.MkdirAll(data, 0o700); err != nil {
		return nil, err
	}
	appendOnly := "yes"
	if s.config.Disposable {
		appendOnly = "no"
	}
	s.RedisURL = "redis://" + addr
	return s.process("redis", addr,
		func() *exec.Cmd {
			cmd := command(server, "--bind", loopback, "--port", portOf(addr), "--save", "", "--appendonly", appendOnly)
			cmd.Dir = data
			return cmd
		},
		func(ctx context.Context) error {
			if err := reach(ctx, addr); err != nil {
				return err
			}
			rdb := redis.NewClient(&redis.Options{Addr: addr, ContextTimeoutEnabled: true})
			defer func() { _ = rdb.Close() }()
			return rdb.Ping(ctx).Err() // fails while the data is loading
		}), nil
}

func (s *Stack) prepareTemporal(ctx context.Context, addr, uiAddr string) (*Process, error) {
	cli, err := s.find(ctx, temporalProgram)
	if err != nil {
		return nil, err
	}
	s.TemporalCLI, s.TemporalUIURL = cli, "http://"+uiAddr
	args := []string{"server", "start-dev", "--ip", loopback, "--port", portOf(addr), "--ui-port", portOf(uiAddr), "--log-level", "warn"}
	if !s.config.Disposable {
		args = append(args, "--db-filename", filepath.Join(s.Dir, "temporal.db"), "--sqlite-pragma", "journal_mode=WAL")
	}
	return s.process("temporal", addr,
		func() *exec.Cmd { return command(cli, args...) },
		func(ctx context.Context) error {
			if err := reach(ctx, uiAddr); err != nil {
				return err
			}
			namespaces, err := client.NewNamespaceClient(client.Options{HostPort: addr, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
			if err != nil {
				return err
			}
			defer namespaces.Close()
			_, err = namespaces.Describe(ctx, client.DefaultNamespace)
			return err
		}), nil
}

// reach is a quiet first probe: the client libraries log and back off when they cannot connect.
func reach(ctx context.Context, addr string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return err
	}
	return conn.Close()
}

func getOK(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", url, response.Status)
	}
	return nil
}
