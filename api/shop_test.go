package api_test

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// A shop is a database and a namespace on which tests run the real binary.
type shop struct {
	t   *testing.T
	env []string
}

func newShop(t *testing.T, settings ...string) *shop {
	t.Parallel()
	return &shop{t, append([]string{
		"SHELFRANK_DATABASE_URL=" + testenv.Postgres(t), "SHELFRANK_REDIS_URL=" + testenv.RedisURL(t),
		"SHELFRANK_KAFKA_BROKERS=" + testenv.Kafka(t)[0], "SHELFRANK_NAMESPACE=" + testenv.Namespace(t),
		"SHELFRANK_TIMEZONE=Europe/Berlin", "SHELFRANK_HTTP_ADDR=127.0.0.1:0",
	}, settings...)}
}

func (s *shop) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), testenv.Binary(s.t), args...)
	cmd.Env = s.env
	return cmd
}

// run returns the standard output of a command that must succeed.
func (s *shop) run(args ...string) string {
	s.t.Helper()
	var stderr bytes.Buffer
	cmd := s.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("shelfrank %v: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// A process is a running role.
type process struct {
	t        *testing.T
	cmd      *exec.Cmd
	logPath  string
	url, ops string
}

func (s *shop) start(args ...string) *process {
	s.t.Helper()
	p := &process{t: s.t, cmd: s.command(args...), logPath: filepath.Join(s.t.TempDir(), "log")}
	log, err := os.Create(p.logPath)
	if err != nil {
		s.t.Fatal(err)
	}
	p.cmd.Stderr = log
	if err := p.cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() {
		_, _ = p.cmd.Wait(), log.Close()
		if s.t.Failed() {
			s.t.Logf("shelfrank %v:\n%s", args, p.log())
		}
	})
	p.ops = p.logged("serving operations port")
	if args[0] == "api" {
		p.url = p.logged("serving the API")
	}
	return p
}

func (s *shop) readyAPI(flags ...string) *process {
	s.t.Helper()
	p := s.start(append([]string{"api"}, flags...)...)
	p.await("/readyz", "", http.StatusOK)
	return p
}

func (p *process) log() string {
	text, _ := os.ReadFile(p.logPath)
	return string(text)
}

func (p *process) logged(message string) (url string) {
	line := regexp.MustCompile(message + `" addr=(\S+)\n`)
	testenv.Eventually(p.t, message, func() bool { return line.MatchString(p.log()) })
	return "http://" + line.FindStringSubmatch(p.log())[1]
}

func (p *process) terminate() {
	p.t.Helper()
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		p.t.Fatal(err)
	}
	if err := p.cmd.Wait(); err != nil {
		p.t.Errorf("after SIGTERM: %v", err)
	}
}

type exchange struct {
	request *http.Request
	status  int
	header  http.Header
	body    string
}

// send is safe to call from any goroutine.
func send(t *testing.T, method, url, key, body string, headers ...string) exchange {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return exchange{request: request}
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		t.Error(err)
	}
	return exchange{request, response.StatusCode, response.Header, string(answer)}
}

func (p *process) get(path, key string, headers ...string) exchange {
	p.t.Helper()
	return send(p.t, http.MethodGet, p.url+path, key, "", headers...)
}

func (p *process) await(path, key string, status int) {
	p.t.Helper()
	testenv.Eventually(p.t, path+" answers "+http.StatusText(status), func() bool { return p.get(path, key).status == status })
}

func (p *process) metrics() string { return send(p.t, http.MethodGet, p.ops+"/metrics", "", "").body }
