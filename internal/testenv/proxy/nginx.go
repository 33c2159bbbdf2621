package proxy

import (
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

const nginxConfig = `
daemon off; master_process off; pid nginx.pid;
events {}
http {
	access_log off;
	client_body_temp_path body; proxy_temp_path proxy;
	fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
	server {
		listen %s;
		location %s/ {
			proxy_pass %s/;
			proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
			%s
		}
	}
}`

// Nginx starts nginx, which serves the server at the URL upstream under a path such as "/shelfrank", or
// "" for the root. It returns the URL of that path. Directives, such as "proxy_read_timeout 3s;", are
// added to the location. Without nginx the test is skipped, or fails in CI.
func Nginx(t testing.TB, upstream, path string, directives ...string) string {
	t.Helper()
	program, dir := testenv.Program(t, "nginx"), t.TempDir()
	spare := httptest.NewServer(nil)
	spare.Close() // which leaves a free port
	address := spare.Listener.Addr().String()

	config := fmt.Appendf(nil, nginxConfig, address, path, upstream, strings.Join(directives, "\n"))
	if err := os.WriteFile(filepath.Join(dir, "nginx.conf"), config, 0o600); err != nil {
		t.Fatal(err)
	}
	nginx := exec.CommandContext(t.Context(), program, "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	nginx.Stderr = t.Output()
	if err := nginx.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = nginx.Wait() })
	testenv.Eventually(t, "nginx listens", func() bool {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && connection.Close() == nil
	})
	return spare.URL + path
}
