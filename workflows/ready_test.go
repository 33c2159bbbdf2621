package workflows_test

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/worker"
)

func TestAWorkerIsReadyWithAKeyThatMayNotCheckHealth(t *testing.T) {
	s := newShop(t)
	var down atomic.Bool
	limitedKey := func(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		switch {
		case strings.HasPrefix(method, "/grpc.health."):
			return status.Error(codes.PermissionDenied, "Request unauthorized.")
		case down.Load():
			return status.Error(codes.Unavailable, "connection refused")
		}
		return invoke(ctx, method, request, reply, conn, options...)
	}
	temporal, err := client.NewLazyClient(client.Options{
		HostPort: testenv.TemporalAddress(t), Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
		ConnectionOptions: client.ConnectionOptions{DialOptions: []grpc.DialOption{grpc.WithChainUnaryInterceptor(limitedKey)}},
	})
	s.Must(err)
	t.Cleanup(temporal.Close)
	role := &worker.Worker{Temporal: temporal, Namespace: s.Names(), Activities: s.Activities()}
	var running sync.WaitGroup
	running.Go(func() { role.Run(t.Context()) })
	t.Cleanup(running.Wait)

	testenv.Eventually(t, "the worker is ready", func() bool { return role.Ready(t.Context()) == nil })
	down.Store(true)
	defer down.Store(false)
	if role.Ready(t.Context()) == nil {
		t.Error("the worker is ready without Temporal")
	}
}
