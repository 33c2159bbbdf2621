package waitroom

import (
	"net/http/httptest"
	"net/netip"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func sparePort() string {
	spare := httptest.NewServer(nil)
	spare.Close()
	return strconv.Itoa(int(netip.MustParseAddrPort(spare.Listener.Addr().String()).Port()))
}

// ownRedis gives the fixture a Redis of its own, and returns the function that kills and restarts it.
// It is a cluster of one node, which refuses a script with keys in two slots just as a larger one does.
func ownRedis(t *testing.T, flags ...string) (f *fixture, crash func()) {
	t.Helper()
	t.Parallel()
	program, port := testenv.Program(t, "redis-server"), sparePort()
	flags = append(flags, "--bind", "127.0.0.1", "--port", port, "--dir", t.TempDir(), "--save", "",
		"--cluster-enabled", "yes", "--cluster-port", sparePort(), "--cluster-announce-ip", "127.0.0.1")
	node := redis.NewClient(&redis.Options{Addr: "127.0.0.1:" + port})
	cluster := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{"127.0.0.1:" + port}})
	var server *exec.Cmd
	launch := func() {
		server = exec.CommandContext(t.Context(), program, flags...)
		if err := server.Start(); err != nil {
			t.Fatal(err)
		}
		testenv.Eventually(t, "Redis is up", func() bool {
			node.ClusterAddSlotsRange(t.Context(), 0, 16383)
			return strings.Contains(node.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
		})
	}
	launch()
	t.Cleanup(func() { _, _, _ = node.Close(), cluster.Close(), server.Wait() })
	f = &fixture{t: t, db: migratedDatabase(t), redis: cluster, room: "drop"}
	f.open(1)
	return f, func() {
		f.must(server.Process.Kill())
		_ = server.Wait() // reports the kill
		launch()
		testenv.Eventually(t, "the client is back", func() bool { return cluster.Ping(t.Context()).Err() == nil })
	}
}

func TestAnAppendOnlyFileKeepsTheLineThroughACrash(t *testing.T) {
	f, crash := ownRedis(t, "--appendonly", "yes", "--appendfsync", "always")
	tickets := f.join(3)
	w := f.watch(t, tickets[1])
	crash()
	if !f.valid(tickets[0].Pass) || f.poll(tickets[2]) != tickets[2] {
		t.Fatal("a pass or a place was lost")
	}
	f.leave(tickets[0])
	await(t, w, "the open stream tells of the admission", func(got Ticket) bool { return got.State == Admitted })
}

func TestAnOldSnapshotOverAdmitsNobody(t *testing.T) {
	f, crash := ownRedis(t)
	f.join(1)
	f.must(f.redis.Save(t.Context()).Err())
	f.change(func(s *Settings) { s.Capacity = 2 })
	later := f.join(2)
	w := f.watch(t, later[1])
	crash()
	await(t, w, "the forgotten ticket is told", func(got Ticket) bool { return got.Reason == Lost })
	f.must(f.rooms.sync(t.Context()))
	f.join(2)
	if f.valid(later[0].Pass) {
		t.Error("a pass from after the snapshot is valid")
	}
	f.wantCounts(1, 2)
}
