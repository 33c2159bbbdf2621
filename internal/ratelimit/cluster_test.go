package ratelimit

import (
	"net"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/devstack"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

// One node holding every slot refuses cross-slot scripts just as many nodes do.
func TestWorksOnRedisCluster(t *testing.T) {
	port := freePort(t)
	server := exec.CommandContext(t.Context(), testenv.Program(t, "redis-server"), "--bind", "127.0.0.1", "--port", port,
		"--cluster-enabled", "yes", "--cluster-port", freePort(t), "--cluster-announce-ip", "127.0.0.1", "--save", "", "--dir", t.TempDir())
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	node := redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + port})
	t.Cleanup(func() { _ = node.Close() })
	testenv.Eventually(t, "the cluster is up", func() bool {
		node.ClusterAddSlotsRange(t.Context(), 0, 16383)
		return strings.Contains(node.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
	})
	cluster := testenv.WithoutDeadlines(redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{"127.0.0.1:" + port}}))
	t.Cleanup(func() { _ = cluster.Close() })

	one, two := New(cluster, "shop:"), New(cluster, "shop:")
	var group sync.WaitGroup
	for i := range 30 {
		group.Go(func() {
			if got := passed(30, Bucket{shopper.Route, strconv.Itoa(i)}, tenAnHour, one, two); got != 10 {
				t.Errorf("%d of caller %d passed, want 10", got, i)
			}
		})
	}
	group.Wait()
}

func freePort(t *testing.T) string {
	t.Helper()
	addr, err := devstack.FreeAddr(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(addr)
	return port
}
