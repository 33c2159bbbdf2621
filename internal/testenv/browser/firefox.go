package browser

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/websocket"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// All requests but those for the pages under test go to a proxy that refuses them.
const firefoxPreferences = `
user_pref("network.dns.localDomains", %[1]q);
user_pref("network.proxy.no_proxies_on", %[1]q);
user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", "127.0.0.1");
user_pref("network.proxy.http_port", %[2]d);
user_pref("network.proxy.ssl", "127.0.0.1");
user_pref("network.proxy.ssl_port", %[2]d);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.proxy.failover_direct", false);
user_pref("network.trr.mode", 5);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.captive-portal-service.enabled", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("dom.ipc.processCount.webIsolated", 1);
user_pref("browser.newtab.preload", false);
`

// Firefox is a headless Firefox, driven over WebDriver BiDi.
type Firefox struct {
	mu     sync.Mutex
	socket *websocket.Conn
	lastID int
}

// NewFirefox starts Firefox with an empty profile. It stops when the test ends. Without firefox-esr the
// test is skipped, or fails in CI.
func NewFirefox(t testing.TB) *Firefox {
	t.Helper()
	program, profile := testenv.Program(t, "firefox-esr"), t.TempDir()
	refuser := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(refuser.Close)
	preferences := fmt.Appendf(nil, firefoxPreferences, InsecureHost, netip.MustParseAddrPort(refuser.Listener.Addr().String()).Port())
	if err := os.WriteFile(filepath.Join(profile, "user.js"), preferences, 0o600); err != nil {
		t.Fatal(err)
	}

	const origin = "http://" + InsecureHost // the websocket package must send one
	process := exec.CommandContext(t.Context(), program, "--headless", "--no-remote", "--profile", profile,
		"--remote-debugging-port", "0", "--remote-allow-origins", origin, "about:blank")
	process.Env = append(os.Environ(), "HOME="+profile)
	// With a pipe to read, Wait also waits for the child processes, which write to the profile.
	process.Stderr, process.WaitDelay = io.Discard, 10*time.Second
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = process.Wait() })

	var server struct {
		Port int `json:"ws_port"`
	}
	testenv.Eventually(t, "Firefox listens", func() bool {
		text, err := os.ReadFile(filepath.Join(profile, "WebDriverBiDiServer.json"))
		return err == nil && json.Unmarshal(text, &server) == nil
	})
	socket, err := websocket.Dial(fmt.Sprintf("ws://127.0.0.1:%d/session", server.Port), "", origin)
	if err != nil {
		t.Fatalf("connect to Firefox: %v", err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	f := &Firefox{socket: socket}
	if _, err := f.call("session.new", object{"capabilities": object{}}); err != nil {
		t.Fatal(err)
	}
	return f
}

// NewTab opens a tab in front of the others.
func (f *Firefox) NewTab(t testing.TB) Tab {
	t.Helper()
	created, err := f.call("browsingContext.create", object{"type": "tab"})
	if err != nil {
		t.Fatal(err)
	}
	return firefoxTab{f, created.Context}
}

type object = map[string]any

// result has the fields that are used, of all commands' results.
type result struct {
	Context          string
	Result           struct{ Value any }
	ExceptionDetails *struct{ Text string }
}

// call sends a command and reads its answer. No events are subscribed to, so that is the next message.
func (f *Firefox) call(method string, params object) (result, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lastID++
	var answer struct {
		Error, Message string
		Result         result
	}
	err := f.socket.SetDeadline(time.Now().Add(timeout))
	if err == nil {
		err = websocket.JSON.Send(f.socket, object{"id": f.lastID, "method": method, "params": params})
	}
	if err == nil {
		err = websocket.JSON.Receive(f.socket, &answer)
	}
	switch {
	case err != nil:
		return result{}, fmt.Errorf("%s: %w", method, err)
	case answer.Error != "":
		return result{}, fmt.Errorf("%s: %s: %s", method, answer.Error, answer.Message)
	case answer.Result.ExceptionDetails != nil:
		return result{}, fmt.Errorf("%s: %s", method, answer.Result.ExceptionDetails.Text)
	}
	return answer.Result, nil
}

type firefoxTab struct {
	*Firefox
	id string
}

func (f firefoxTab) Navigate(url string) error {
	_, err := f.call("browsingContext.navigate", object{"context": f.id, "url": url, "wait": "complete"})
	return err
}

func (f firefoxTab) Evaluate(expression string) (string, error) {
	evaluated, err := f.call("script.evaluate", object{"expression": expression, "target": object{"context": f.id}, "awaitPromise": true})
	text, _ := evaluated.Result.Value.(string)
	return text, err
}

func (f firefoxTab) Close() error {
	_, err := f.call("browsingContext.close", object{"context": f.id})
	return err
}
