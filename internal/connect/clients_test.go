package connect_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/devstack"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestKafkaTLSAndSASL(t *testing.T) {
	t.Parallel()
	c := newCertificate(t)
	c.server.ClientAuth = tls.NoClientCert
	for _, mechanism := range []string{"plain", "scram-sha-256", "scram-sha-512"} {
		brokers := testenv.Kafka(t, kfake.TLS(c.server), kfake.EnableSASL(), kfake.Superuser(strings.ToUpper(mechanism), "shop", secret))
		ping := func(password string, secure connect.TLS) error {
			kafka := must(kgo.NewClient(must(connect.Kafka{Brokers: brokers, SASL: mechanism, User: "shop", Password: password, TLS: secure}.Options())...))
			defer kafka.Close()
			return kafka.Ping(t.Context())
		}
		if err := ping(secret, connect.TLS{TLSCA: c.cert}); err != nil {
			t.Errorf("%s: %v", mechanism, err)
		}
		if ping("wrong", connect.TLS{TLSCA: c.cert}) == nil || ping(secret, connect.TLS{TLS: true}) == nil {
			t.Errorf("%s: a wrong password or an unknown authority was accepted", mechanism)
		}
	}
}

func openLedger(t *testing.T, url string) *ledger.Ledger {
	pool := must(postgres.Open(t.Context(), url))
	t.Cleanup(pool.Close)
	must(postgres.Migrate(t.Context(), pool))
	return must(ledger.Open(t.Context(), pool, ledger.Shop{Timezone: "UTC"}))
}

// showsNewView books a view, and waits for it on a live board.
func showsNewView(t *testing.T, l *ledger.Ledger, rdb redis.UniversalClient, product string) {
	t.Helper()
	now, batch := time.Now(), l.NewBatch(ledger.Kafka)
	batch.Add(&event.Event{Type: event.Viewed, Kind: event.IsSignal, ProductID: product, At: now})
	must(l.Book(t.Context(), batch))
	projector := live.Projector{Mirror: mirror.New(l, mirror.Overall), Store: live.New(rdb, "shop:")}
	testenv.Eventually(t, product+" leads the live board", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		if projector.ProjectRecent(ctx, now) != nil {
			return false
		}
		top, _, err := projector.Store.Top(ctx, ranking.Daily.At(l.Calendar, now), 1)
		return err == nil && len(top) == 1 && top[0].ID == product
	})
}

func client(t *testing.T, settings connect.Redis) redis.UniversalClient {
	rdb := must(settings.Client())
	t.Cleanup(func() { _ = rdb.Close() })
	return rdb
}

func TestRedisTLSChecksTheServer(t *testing.T) {
	t.Parallel()
	c := newCertificate(t)
	addr, _ := startRedis(t, c.redisConfig())
	url, stranger := "rediss://:redis-"+secret+"@"+addr, c.client()
	stranger.TLSCA = newCertificate(t).cert
	if err := client(t, connect.Redis{URL: url, TLS: c.client()}).Ping(t.Context()).Err(); err != nil {
		t.Error(err)
	}
	if client(t, connect.Redis{URL: url, TLS: stranger}).Ping(t.Context()).Err() == nil {
		t.Error("a server of another authority was trusted")
	}
}

func TestRedisSentinelFailover(t *testing.T) {
	t.Parallel()
	const data = "requirepass " + secret + "\nmasterauth " + secret + "\nrepl-diskless-sync-delay 0\n"
	master, process := startRedis(t, data)
	spaced := strings.Replace(master, ":", " ", 1)
	replica, _ := startRedis(t, data+"replicaof "+spaced)
	direct := client(t, connect.Redis{URL: "redis://:" + secret + "@" + replica})
	testenv.Eventually(t, "the replica is in step", func() bool {
		return strings.Contains(direct.Info(t.Context(), "replication").Val(), "master_link_status:up")
	})
	sentinel, _ := startRedis(t, "sentinel monitor shop "+spaced+" 1\nsentinel auth-pass shop "+secret+
		"\nsentinel down-after-milliseconds shop 1000\nsentinel failover-timeout shop 3000", "--sentinel")
	watcher := redis.NewSentinelClient(&redis.Options{Addr: sentinel})
	defer func() { _ = watcher.Close() }()
	testenv.Eventually(t, "Sentinel knows the replica", func() bool {
		known := watcher.Replicas(t.Context(), "shop").Val()
		return len(known) == 1 && known[0]["master-link-status"] == "ok"
	})

	l, rdb := openLedger(t, testenv.Postgres(t)), client(t, connect.Redis{Mode: "sentinel", URL: "redis://" + sentinel + "?master_name=shop&password=" + secret})
	showsNewView(t, l, rdb, "b")
	must(0, process.Kill())
	showsNewView(t, l, rdb, "a")
}

func TestRedisCluster(t *testing.T) {
	t.Parallel()
	var (
		addrs, buses []string
		nodes        []redis.UniversalClient
	)
	for i := range 2 {
		_, bus := freeAddr(t)
		addr, _ := startRedis(t, "cluster-enabled yes\ncluster-announce-ip 127.0.0.1\ncluster-port "+bus)
		addrs, buses, nodes = append(addrs, addr), append(buses, bus), append(nodes, client(t, connect.Redis{URL: "redis://" + addr}))
		must(nodes[i].ClusterAddSlotsRange(t.Context(), i*8192, i*8192+8191).Result())
	}
	must(nodes[0].Do(t.Context(), "cluster", "meet", "127.0.0.1", strings.TrimPrefix(addrs[1], "127.0.0.1:"), buses[1]).Result())
	for _, node := range nodes {
		testenv.Eventually(t, "the cluster is up", func() bool { return strings.Contains(node.ClusterInfo(t.Context()).Val(), "cluster_state:ok") })
	}
	l := openLedger(t, testenv.Postgres(t))
	showsNewView(t, l, client(t, connect.Redis{Mode: "cluster", URL: "redis://" + addrs[0]}), "b")
	showsNewView(t, l, client(t, connect.Redis{Mode: "cluster", URL: "redis://" + addrs[1]}), "a")
}

func TestPostgresTLS(t *testing.T) {
	t.Parallel()
	c := newCertificate(t)
	stack := must(devstack.Open(t.Context(), devstack.Config{Dir: t.TempDir(), Binary: testenv.Binary(t), FreePorts: true, Disposable: true}))
	t.Cleanup(stack.Close)
	data := filepath.Join(stack.Dir, "postgres", "data")
	must(0, os.Chmod(write(data, "postgresql.auto.conf", fmt.Sprintf("ssl = on\nssl_cert_file = '%s'\nssl_key_file = '%s'\n", c.cert, c.key)), 0o644))
	must(0, stack.Postgres.Start(t.Context()))
	url := strings.Replace(stack.DatabaseURL, "sslmode=disable", "sslmode=verify-full&sslrootcert=", 1)
	showsNewView(t, openLedger(t, url+c.cert), client(t, connect.Redis{URL: "redis://" + first(startRedis(t, ""))}), "a")

	stranger := must(postgres.Open(t.Context(), url+newCertificate(t).cert))
	defer stranger.Close()
	if stranger.Ping(t.Context()) == nil {
		t.Error("a server of another authority was trusted")
	}
}

func first[A, B any](a A, _ B) A { return a }
