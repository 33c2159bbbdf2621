package demo_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

type item struct {
	ProductName, ImageURL, Currency string
	Score                           float64
}

func TestDemoRestartsWithTheSamePast(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pastWeek := "?period=WEEKLY&date=" + time.Now().AddDate(0, 0, -3).Format(time.DateOnly)

	demo := startDemo(t, dir)
	api := demo.rankings
	// Once the API shows live traffic, it has all of the history too.
	today := board(t, api+"?size=100")
	testenv.Eventually(t, "live traffic moves today's board", func() bool { return !cmp.Equal(today, board(t, api+"?size=100")) })
	first := board(t, api+pastWeek)
	board(t, api+"?period=MONTHLY")
	british := board(t, api+pastWeek+"&segment=market:uk")
	if german := board(t, api+pastWeek+"&segment=market:de&segment=channel:app"); cmp.Equal(british, german) {
		t.Errorf("two markets have the same board: %v", german)
	}
	if !slices.ContainsFunc(british, func(i item) bool { return i.Currency == "GBP" }) {
		t.Errorf("no price is in pounds: %v", british)
	}
	demo.stop()

	api = startDemo(t, dir).rankings
	var second []item
	testenv.Eventually(t, "the picture is served at its new address", func() bool {
		second = board(t, api+pastWeek)
		picture, err := get(t, second[0].ImageURL)
		return err == nil && bytes.HasPrefix(picture, []byte("<svg"))
	})
	samePlace := cmp.Comparer(func(a, b item) bool { return a.ProductName == b.ProductName && a.Score == b.Score })
	if diff := cmp.Diff(first, second, samePlace); diff != "" {
		t.Errorf("the restart changed a past week (-before +after):\n%s", diff)
	}
}

func TestDemoLeavesAnotherShopAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if output, err := dev(t, dir, "--", testenv.Binary(t), "blocks", "add", "postage").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	output, err := dev(t, dir, "--demo", "--", "true").CombinedOutput()
	if err == nil || !strings.Contains(string(output), "another --dir") {
		t.Errorf("got %v, want a refusal that says what to do\n%s", err, output)
	}
}

func dev(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	return exec.CommandContext(t.Context(), testenv.Binary(t), append([]string{"dev", "--dir", dir, "--free-ports"}, args...)...)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type runningDemo struct {
	storefront, rankings string
	stop                 func() // presses Ctrl-C, and waits
}

// startDemo returns once the demo has printed its greeting, however long filling the shop takes.
func startDemo(t *testing.T, dir string) runningDemo {
	t.Helper()
	cmd := exec.CommandContext(context.WithoutCancel(t.Context()), testenv.Binary(t), "dev", "--dir", dir, "--free-ports", "--demo")
	cmd.Env, cmd.Stderr = append(os.Environ(), "SHELFRANK_RATE_LIMIT=off"), t.Output()
	greeting, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	stop := sync.OnceFunc(func() {
		if err := errors.Join(cmd.Process.Signal(syscall.SIGINT), cmd.Wait()); err != nil {
			t.Errorf("after Ctrl-C: %v", err)
		}
	})
	t.Cleanup(stop)
	var urls []string // the storefront's comes first, and then the API's
	for lines := bufio.NewScanner(greeting); len(urls) < 2 && lines.Scan(); {
		if _, address, found := strings.Cut(lines.Text(), "http://"); found {
			urls = append(urls, "http://"+address)
		}
	}
	if len(urls) < 2 {
		t.Fatal("the demo ended before it was ready")
	}
	return runningDemo{urls[0], urls[1] + "/api/v1/rankings", stop}
}

// board waits for a board that has named products, since the API follows the ledger by a moment.
func board(t *testing.T, url string) []item {
	t.Helper()
	var page struct{ Data struct{ Content []item } }
	testenv.Eventually(t, url+" lists named products", func() bool {
		body, err := get(t, url)
		return err == nil && json.Unmarshal(body, &page) == nil && len(page.Data.Content) > 0 && page.Data.Content[0].ProductName != ""
	})
	return page.Data.Content
}

func get(t *testing.T, url string) ([]byte, error) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	return io.ReadAll(response.Body)
}
