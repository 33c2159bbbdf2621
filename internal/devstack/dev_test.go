package devstack_test

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func dev(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Binary(t), append([]string{"dev", "--dir", dir, "--free-ports"}, args...)...)
	cmd.Stderr = t.Output()
	return cmd
}

func TestCommandGetsTheSettingsAndSetsTheExitStatus(t *testing.T) {
	t.Parallel()
	cmd := dev(t, t.TempDir(), "--services-only", "--",
		"sh", "-c", `redis-cli -u "$SHELFRANK_REDIS_URL" ping; echo "$SHELFRANK_TIMEZONE $SHELFRANK_PUBLIC_SCORES"; exit 7`)
	output, _ := cmd.Output()
	if got, want := string(output), "PONG\nUTC true\n"; got != want || cmd.ProcessState.ExitCode() != 7 {
		t.Errorf("got %q and %s, want %q and exit status 7", got, cmd.ProcessState, want)
	}
}

// Each run also starts from what the one before left in the folder.
func TestNoProcessOutlivesDev(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		cmd := dev(t, dir, "--services-only")
		greeting, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = greeting.Read(make([]byte, 1)) // it is printed once all is ready
		must(t, err)
		family := descendants(parents(t), cmd.Process.Pid)
		if len(family) < 4 {
			t.Fatalf("found only the processes %v", family)
		}

		must(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); err != nil && signal != syscall.SIGKILL {
			t.Errorf("after %q: %v", signal, err)
		}
		testenv.Eventually(t, "every process has ended", func() bool {
			running := parents(t)
			return !slices.ContainsFunc(family, func(pid int) bool { return running[pid] != 0 })
		})
	}
}

// parents maps each running process to its parent.
func parents(t *testing.T) map[int]int {
	t.Helper()
	table, err := exec.CommandContext(t.Context(), testenv.Program(t, "ps"), "-A", "-o", "pid=", "-o", "ppid=", "-o", "stat=").Output()
	must(t, err)
	parentOf := map[int]int{}
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); !strings.HasPrefix(fields[2], "Z") {
			pid, err := strconv.Atoi(fields[0])
			must(t, err)
			parentOf[pid], err = strconv.Atoi(fields[1])
			must(t, err)
		}
	}
	return parentOf
}

func descendants(parentOf map[int]int, ancestor int) []int {
	var found []int
	for pid, parent := range parentOf {
		if parent == ancestor {
			found = append(append(found, pid), descendants(parentOf, pid)...)
		}
	}
	return found
}
