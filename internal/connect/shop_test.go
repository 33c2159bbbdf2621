package connect_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// shop runs the real binary, and fails the test if anything that it prints holds a secret.
type shop struct {
	t       *testing.T
	env     []string
	api     string
	opsAddr []string
}

func (s *shop) command(args string, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), testenv.Binary(s.t), strings.Fields(args)...)
	cmd.Env = []string{"SHELFRANK_TIMEZONE=UTC", "SHELFRANK_LOG_LEVEL=debug", "SHELFRANK_ADMIN_KEY=" + adminKey}
	for _, setting := range slices.Concat(s.env, env) {
		cmd.Env = append(cmd.Env, "SHELFRANK_"+setting)
	}
	return cmd
}

const adminKey = "admin-key-of-the-tests-0123456789-" + secret

func (s *shop) keepsSecrets(what, output string) {
	if strings.Contains(output, secret) {
		s.t.Errorf("%s gave a secret away:\n%s", what, output)
	}
}

func (s *shop) run(args string, env ...string) (status int, output string) {
	cmd := s.command(args, env...)
	printed, _ := cmd.CombinedOutput()
	s.keepsSecrets(args, string(printed))
	return cmd.ProcessState.ExitCode(), string(printed)
}

func (s *shop) want(args string, status int, prints string, env ...string) {
	s.t.Helper()
	if got, output := s.run(args, env...); got != status || !strings.Contains(output, prints) {
		s.t.Errorf("shelfrank %s %s: status %d, want %d with %q in:\n%s", args, env, got, status, prints, output)
	}
}

func (s *shop) start(roles ...string) {
	s.want("migrate", 0, "up to date")
	s.api, _ = freeAddr(s.t)
	for _, role := range roles {
		opsAddr, _ := freeAddr(s.t)
		s.opsAddr = append(s.opsAddr, opsAddr)
		var log strings.Builder
		cmd := s.command(role, "OPS_ADDR="+opsAddr, "HTTP_ADDR="+s.api)
		cmd.Stdout, cmd.Stderr = &log, &log
		must(0, cmd.Start())
		s.t.Cleanup(func() {
			_ = cmd.Wait()
			if s.keepsSecrets(role, log.String()); s.t.Failed() {
				s.t.Logf("%s:\n%.3000s", role, &log)
			}
		})
	}
}

func (s *shop) http(method, url, body string) string {
	request := must(http.NewRequestWithContext(s.t.Context(), method, "http://"+url, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+adminKey)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer func() { _ = response.Body.Close() }()
	answer := string(must(io.ReadAll(response.Body)))
	s.keepsSecrets(url, answer)
	return answer
}

// sells posts an order of now and one of 2024, and follows them to the daily board and a published one.
func (s *shop) sells(product string) {
	s.t.Helper()
	order := `{"eventType":"ORDER_CREATED","productId":"` + product + `","orderId":`
	testenv.Eventually(s.t, "the events are accepted", func() bool {
		return strings.Contains(s.http("POST", s.api+"/api/v1/events", "["+order+"1},"+order+`2,"occurredAt":"2024-04-15T12:00Z"}]`), `"accepted":2`)
	})
	for _, query := range []string{"", "?date=2024-04-15"} {
		testenv.Eventually(s.t, "the order is on the board", func() bool {
			return strings.Contains(s.http("GET", s.api+"/api/v1/rankings"+query, ""), `"productId":"`+product+`"`)
		})
	}
	s.awaitHealthy() // or the command would not wait for a worker that is still starting
	s.want("weights set view=0.2", 0, "")
	s.want("top --period weekly", 0, product)
	s.awaitHealthy()
}

// awaitHealthy returns the first healthy status. On a loaded machine, a role may report a timeout for a moment.
func (s *shop) awaitHealthy() (output string) {
	s.t.Helper()
	testenv.Eventually(s.t, "status is healthy", func() bool {
		var status int
		status, output = s.run("status --timeout 30s")
		return status == 0
	})
	return output
}

func TestEveryConnectionSecuredAndPooled(t *testing.T) {
	t.Parallel()
	c := newCertificate(t)
	brokers := testenv.Kafka(t, kfake.TLS(c.server), kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-512", "shop", "kafka-"+secret), kfake.SeedTopics(1, "ranks"))
	redisAddr := first(startRedis(t, c.redisConfig()))
	s := &shop{t: t, env: []string{
		"DATABASE_URL=" + behindPgBouncer(t, testenv.Postgres(t)), "REDIS_URL=rediss://:redis-" + secret + "@" + redisAddr,
		"KAFKA_BROKERS=" + brokers[0], "KAFKA_SASL=scram-sha-512", "KAFKA_USER=shop", "KAFKA_PASSWORD=kafka-" + secret,
		"TEMPORAL_ADDRESS=" + secureTemporal(t, c), "TEMPORAL_NAMESPACE=shop", "TEMPORAL_API_KEY=temporal-" + secret,
	}}
	for _, server := range []string{"REDIS", "KAFKA", "TEMPORAL"} {
		s.env = append(s.env, server+"_TLS_CA="+c.cert, server+"_TLS_CERT="+c.cert, server+"_TLS_KEY="+c.key)
	}
	s.start("api", "consumer", "worker")
	s.sells("hat")
	s.want("runs --workflow RefreshRankings --status done", 0, "stale and missing boards")
	s.want("verify", 0, "No differences.")
	s.want("rebuild", 0, "No differences.")
	s.want("runs rebuild", 0, "every projection")
	s.want("feeds add values --list popular --to kafka --topic ranks", 0, "The feed values sends popular")
	s.want("feeds sync values", 0, "")
	s.want("dead-letters", 0, "Listed 0; there are 0 dead letters")
	s.want("dead-letters replay", 0, "Replayed 0")
	s.want("dead-letters purge", 2, "add --yes")

	for _, command := range []string{"api", "consumer", "worker", "status"} {
		s.want(command+" --help", 0, "Usage")
	}
	wrong := strings.NewReplacer("pg-"+secret, "no-"+secret).Replace(s.env[0])
	status, output := s.run("status --timeout 1s", wrong, "REDIS_URL=rediss://:no-"+secret+"@"+redisAddr, "KAFKA_PASSWORD=no-"+secret, "TEMPORAL_API_KEY=no-"+secret)
	if status != 1 || strings.Count(output, "DOWN") != 4 {
		t.Errorf("with wrong passwords: status %d\n%s", status, output)
	}
	s.want("status --timeout 1s", 1, "Temporal: ", "TEMPORAL_TLS_CERT=", "TEMPORAL_TLS_KEY=")

	metrics := regexp.MustCompile(`shelfrank_\w+`).FindAllString(string(must(os.ReadFile("../../deploy/alerts.yml"))), -1)
	for _, metric := range metrics {
		testenv.Eventually(t, "a role exports "+metric+", which an alert names", func() bool {
			return slices.ContainsFunc(s.opsAddr, func(addr string) bool {
				return strings.Contains(s.http("GET", addr+"/metrics", ""), "# TYPE "+metric+" ")
			})
		})
	}
	// Upkeep runs by itself within seconds.
	testenv.Eventually(t, "upkeep has run", func() bool {
		return strings.Contains(s.http("GET", s.opsAddr[1]+"/metrics", ""), `shelfrank_task_failing{task="ledger upkeep"} 0`)
	})
	s.want("verify", 0, "No differences.")
}

func TestMalformedURLsAreNotQuoted(t *testing.T) {
	t.Parallel()
	s := &shop{t: t, env: []string{"DATABASE_URL=" + testenv.Postgres(t)}}
	for _, setting := range []string{
		"DATABASE_URL=postgres://shop:" + secret + "%zz@127.0.0.1/shop",
		"REDIS_URL=redis://:" + secret + "%zz@127.0.0.1",
		"REDIS_URL=redis://:/" + secret + "@127.0.0.1",
		"REDIS_URL=redis://:?" + secret + "@127.0.0.1",
		"REDIS_URL=" + secret + ":x@127.0.0.1",
	} {
		s.want("verify", 2, "URL is not valid", setting)
	}
}

func TestTwoNamespacesShareServers(t *testing.T) {
	t.Parallel()
	brokers := testenv.Kafka(t, kfake.SeedTopics(1, "hats", "caps"))
	shops := map[string]*shop{}
	for _, product := range []string{"hat", "cap"} {
		shops[product] = &shop{t: t, env: []string{
			"DATABASE_URL=" + testenv.Postgres(t), "NAMESPACE=" + testenv.Namespace(t), "REDIS_URL=" + testenv.RedisURL(t),
			"TEMPORAL_ADDRESS=" + testenv.TemporalAddress(t), "KAFKA_BROKERS=" + brokers[0], "KAFKA_TOPICS=catalog-events," + product + "s",
		}}
		shops[product].start("api", "consumer", "worker")
	}
	for product, s := range shops {
		s.sells(product)
	}
	for product, s := range shops {
		if status := s.awaitHealthy(); !strings.Contains(status, "consumers: 1") {
			t.Errorf("the shops share a consumer group:\n%s", status)
		}
		s.want("verify", 0, "Checked 1 product,")
		if board := s.http("GET", s.api+"/api/v1/rankings", ""); strings.Count(board, `"productId"`) != 1 || !strings.Contains(board, product) {
			t.Errorf("the board of the %s shop: %s", product, board)
		}
	}
}
