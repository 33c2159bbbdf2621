package docs_test

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// guide starts a shop of its own. Every other page but feedsGuide runs against the demo.
const guide = "docs/shopify-to-segment.md"

// timeout bounds a page, and the life of a shop. Only a failing test waits for it.
const timeout = 5 * time.Minute

// strict ends a shell at an unset variable, an HTTP failure or a failed command, even one within $(...).
const strict = `set -Eeuo pipefail
trap 'echo "failed: $BASH_COMMAND" >&2; kill $$' ERR
curl() { command curl --fail-with-body --no-progress-meter --noproxy '*' "$@"; }
`

var fixedAddress = regexp.MustCompile(`http://(localhost|127\.0\.0\.1):\d+`)

func TestFewExamplesAreNotRun(t *testing.T) {
	t.Parallel()
	got := map[string]int{}
	for _, p := range manual(t) {
		for _, e := range p.examples {
			if e.notRun {
				got[p.path]++
			}
		}
	}
	want := map[string]int{"README.md": 1, "docs/deployment.md": 4, "docs/exactness.md": 2, "docs/files.md": 1, "docs/kafka.md": 1, "docs/performance.md": 1, "docs/waiting-room.md": 1}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("examples marked as not run (-want +got):\n%s", diff)
	}
}

func TestPagesRunAgainstTheDemo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	pointAtDemo := start(t, u.command(t, testenv.Binary(t), "dev", "--demo", "--free-ports"))
	for _, p := range manual(t) {
		if commands := script(p.examples); commands != "" && p.path != guide && p.path != feedsGuide {
			t.Run(filepath.Base(p.path), func(t *testing.T) { u.paste(t, pointAtDemo+"\n"+commands) })
		}
	}
}

func TestGuidePrintsWhatItShows(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.env = append(u.env, "SHELFRANK_DEV_FREE_PORTS=true", "PATH="+filepath.Dir(testenv.Binary(t))+":"+os.Getenv("PATH"))
	examples := read(t, guide).examples
	pointAtShop := start(t, u.command(t, "bash", "-c", "exec env "+examples[0].commands))
	printed := u.paste(t, script(examples[1:]))

	// The guide ends by showing today's board, which a shell asks for sooner than Kafka delivers.
	testenv.Eventually(t, "the posted events are booked", func() bool {
		return u.paste(t, pointAtShop+"\nshelfrank top --format csv | wc -l | tr -d ' \n'") == "3" // a header and two products
	})
	printed += u.paste(t, pointAtShop+"\nshelfrank top")

	anyDate := func(text string) string { return regexp.MustCompile(`DAILY [\d-]+`).ReplaceAllString(text, "DAILY") }
	for _, e := range examples {
		for _, line := range e.shown {
			if !strings.Contains(anyDate(printed), anyDate(line)) {
				t.Errorf("the guide shows a line that was not printed: %s", line)
			}
		}
	}
	if t.Failed() {
		t.Log(printed)
	}
}

func script(examples []example) string {
	var commands strings.Builder
	for _, e := range examples {
		if !e.notRun {
			commands.WriteString(e.commands)
		}
	}
	return commands.String()
}

// user has no settings, and an empty home that stands in for the checkout.
type user struct {
	home string
	env  []string
}

func newUser(t *testing.T) user {
	t.Helper()
	for _, program := range []string{"bash", "curl", "jq", "kcat"} {
		testenv.Program(t, program)
	}
	home := t.TempDir()
	must(t, os.CopyFS(filepath.Join(home, "docs", "examples"), os.DirFS("examples")))
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "SHELFRANK_") || strings.HasPrefix(setting, "TEMPORAL_")
	})
	return user{home: home, env: append(env, "HOME="+home)}
}

func (u user) command(t *testing.T, name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = u.home, u.env
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = time.Minute
	return cmd
}

// start runs `shelfrank dev` until the test ends, and returns the line that it prints for another terminal.
func start(t *testing.T, dev *exec.Cmd) string {
	t.Helper()
	dev.Stderr = t.Output()
	greeting, err := dev.StdoutPipe()
	must(t, err)
	must(t, dev.Start())
	t.Cleanup(func() { _ = dev.Wait() })
	for lines := bufio.NewScanner(greeting); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "  set -a;") {
			return lines.Text()
		}
	}
	t.Fatal("dev ended before it was ready")
	return ""
}

// paste runs commands in a new shell, and returns what they print.
func (u user) paste(t *testing.T, commands string) string {
	t.Helper()
	if address := fixedAddress.FindString(commands); address != "" {
		t.Fatalf("%s could be another shop: take the address from $SHELFRANK_HTTP_ADDR", address)
	}
	printed, err := u.command(t, "bash", "-c", strict+commands).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	return string(printed)
}
