package testenv

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// Deployment is a database, a broker and a namespace on which a test runs the real binary.
type Deployment struct {
	t   *testing.T
	env []string
}

// Deploy returns a deployment that is not yet migrated. Settings, as NAME=value, replace its own.
func Deploy(t *testing.T, settings ...string) *Deployment {
	return &Deployment{t, append([]string{
		"SHELFRANK_DATABASE_URL=" + Postgres(t), "SHELFRANK_REDIS_URL=" + RedisURL(t),
		"SHELFRANK_KAFKA_BROKERS=" + Kafka(t)[0], "SHELFRANK_NAMESPACE=" + Namespace(t),
		"SHELFRANK_TIMEZONE=Europe/Berlin", "SHELFRANK_HTTP_ADDR=127.0.0.1:0",
	}, settings...)}
}

// Command returns a command that has not been started.
func (d *Deployment) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.t.Context(), Binary(d.t), args...)
	cmd.Env = d.env
	return cmd
}

// Run returns the standard output of a command that must succeed.
func (d *Deployment) Run(args ...string) string {
	d.t.Helper()
	var stderr bytes.Buffer
	cmd := d.Command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		d.t.Fatalf("shelfrank %v: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Process is a running role.
type Process struct {
	t       *testing.T
	cmd     *exec.Cmd
	logPath string
	ops     string
	URL     string // of the API
}

// Start runs a role until the test ends.
func (d *Deployment) Start(args ...string) *Process {
	d.t.Helper()
	p := &Process{t: d.t, cmd: d.Command(args...), logPath: filepath.Join(d.t.TempDir(), "log")}
	log, err := os.Create(p.logPath)
	if err != nil {
		d.t.Fatal(err)
	}
	p.cmd.Stderr = log
	if err := p.cmd.Start(); err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() {
		_, _ = p.cmd.Wait(), log.Close()
		if d.t.Failed() {
			d.t.Logf("shelfrank %v:\n%s", args, p.Log())
		}
	})
	p.ops = p.logged("serving operations port")
	if args[0] == "api" {
		p.URL = p.logged("serving the API")
	}
	return p
}

// ReadyAPI starts an API replica and waits until it is ready.
func (d *Deployment) ReadyAPI(flags ...string) *Process {
	d.t.Helper()
	p := d.Start(append([]string{"api"}, flags...)...)
	p.Await("/readyz", "", http.StatusOK)
	return p
}

// Log returns all that the role has logged.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.logPath)
	return string(text)
}

func (p *Process) logged(message string) (url string) {
	line := regexp.MustCompile(message + `" addr=(\S+)\n`)
	Eventually(p.t, message, func() bool { return line.MatchString(p.Log()) })
	return "http://" + line.FindStringSubmatch(p.Log())[1]
}

// Kill ends the role at once.
func (p *Process) Kill() { _, _ = p.cmd.Process.Kill(), p.cmd.Wait() }

// Terminate sends SIGTERM, and expects a clean exit.
func (p *Process) Terminate() {
	p.t.Helper()
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		p.t.Fatal(err)
	}
	if err := p.cmd.Wait(); err != nil {
		p.t.Errorf("after SIGTERM: %v", err)
	}
}

// Get asks the API for a path.
func (p *Process) Get(path, key string, headers ...string) Exchange {
	p.t.Helper()
	return Send(p.t, http.MethodGet, p.URL+path, key, "", headers...)
}

// Await waits until a path answers with a status.
func (p *Process) Await(path, key string, status int) {
	p.t.Helper()
	Eventually(p.t, path+" answers "+http.StatusText(status), func() bool { return p.Get(path, key).Status == status })
}

// Metrics returns the text of /metrics.
func (p *Process) Metrics() string { return Send(p.t, http.MethodGet, p.ops+"/metrics", "", "").Body }
