// Package searchindex installs and runs Meilisearch and OpenSearch on loopback, for tests and benchmarks.
package searchindex

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/shelfrank/shelfrank/internal/devstack"
	"github.com/shelfrank/shelfrank/internal/ops"
)

// Server keeps its address and its data from one start to the next.
type Server struct {
	URL string

	program, dir, readyPath string
	args, env               []string
	running                 *exec.Cmd
	done                    <-chan struct{}
}

// MeilisearchProgram returns the path of meilisearch, which it installs if it is not on PATH.
func MeilisearchProgram(ctx context.Context) (string, error) {
	return devstack.FindOrInstall(ctx, "meilisearch", "meilisearch=1.5.1")
}

// Meilisearch starts one with its data in dir. It asks for the key, unless that is empty.
func Meilisearch(ctx context.Context, dir, key string) (*Server, error) {
	program, err := MeilisearchProgram(ctx)
	if err != nil {
		return nil, err
	}
	addr, err := devstack.FreeAddr(ctx)
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + addr, program: program, dir: dir, readyPath: "/health", args: []string{"--no-analytics", "--log-level", "WARN", "--http-addr", addr}}
	if key != "" {
		s.env = []string{"MEILI_MASTER_KEY=" + key}
	}
	return s, s.Start(ctx)
}

// OpenSearch starts a single node with its data in dir.
func OpenSearch(ctx context.Context, dir string) (*Server, error) {
	program, err := devstack.FindOrInstall(ctx, "opensearch", "opensearch=3.5.0")
	if err != nil {
		return nil, err
	}
	addr, noPort := devstack.FreeAddr(ctx)
	script, err := filepath.EvalSymlinks(program)
	if err := errors.Join(noPort, err); err != nil {
		return nil, err
	}
	home, config := filepath.Dir(filepath.Dir(script)), filepath.Join(dir, "config")
	if err := os.CopyFS(config, os.DirFS(filepath.Join(home, "config"))); err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(addr) // it has been listened on
	s := &Server{URL: "http://" + addr, program: script, dir: dir, readyPath: "/_cluster/health?wait_for_status=yellow&timeout=1s", env: []string{
		"OPENSEARCH_PATH_CONF=" + config, "OPENSEARCH_TMPDIR=" + dir,
		"OPENSEARCH_JAVA_OPTS=-Xms512m -Xmx512m -XX:TieredStopAtLevel=1", // a short test gains nothing from the slower compiler
	}}
	// conda installs a Java beside it.
	if java := filepath.Join(home, "..", "..", "lib", "jvm"); isPresent(java) {
		s.env = append(s.env, "OPENSEARCH_JAVA_HOME="+java)
	}
	for _, setting := range []string{
		"discovery.type=single-node", "network.host=" + host, "http.port=" + port, "transport.port=0",
		"path.data=" + filepath.Join(dir, "data"), "path.logs=" + filepath.Join(dir, "logs"), "cluster.routing.allocation.disk.threshold_enabled=false",
	} {
		s.args = append(s.args, "-E", setting)
	}
	return s, s.Start(ctx)
}

func isPresent(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Start returns once the server is ready. It is killed when ctx ends.
func (s *Server) Start(ctx context.Context) error {
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.CommandContext(ctx, s.program, s.args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, append(os.Environ(), s.env...), log, log
	if s.done, err = devstack.Spawn(cmd); err != nil {
		return err
	}
	s.running = cmd
	waiting, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	go func(done <-chan struct{}) { <-done; cancel() }(s.done)
	for !s.isReady(waiting) {
		if ops.Sleep(waiting, 50*time.Millisecond) != nil {
			s.Kill()
			printed, _ := os.ReadFile(log.Name())
			return fmt.Errorf("%s has not started:\n%s", s.program, printed)
		}
	}
	return nil
}

func (s *Server) isReady(ctx context.Context) bool {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+s.readyPath, nil) // the URL is well formed
	response, err := http.DefaultClient.Do(request)
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

// Kill ends the server at once.
func (s *Server) Kill() {
	_ = s.running.Process.Kill() // it may have ended
	<-s.done
}
