//go:build chaos

package chaos

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// mutant builds shelfrank with one piece of text replaced in one file, which itself stays as it is.
func mutant(t *testing.T, file, text, replacement string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("only a full run builds mutants")
	}
	path, pathErr := filepath.Abs(filepath.Join("..", "..", file))
	source, readErr := os.ReadFile(path)
	if err := errors.Join(pathErr, readErr); err != nil {
		t.Fatal(err)
	}
	if found := strings.Count(string(source), text); found != 1 {
		t.Fatalf("%s has %q %d times; point this test at the fence again", file, text, found)
	}
	dir := t.TempDir()
	mutated, overlay, binary := filepath.Join(dir, "mutated.go"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "shelfrank")
	replace, err := json.Marshal(map[string]any{"Replace": map[string]string{path: mutated}})
	if err := errors.Join(err, os.WriteFile(overlay, replace, 0o600), os.WriteFile(mutated, []byte(strings.Replace(string(source), text, replacement, 1)), 0o600)); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlay, "-o", binary, "../../cmd/shelfrank").CombinedOutput(); err != nil {
		t.Fatalf("build the mutant: %v\n%s", err, output)
	}
	return binary
}

func TestWithoutThePositionFenceTheHarnessFindsDoubles(t *testing.T) {
	t.Parallel()
	s := newShop(t, mutant(t, "internal/ledger/positions.go", "return m.startsAt(stored)", "return nil"), *seed, 1)
	s.traffic.open()
	stop := s.background(s.traffic.flow)
	fault := slices.DeleteFunc(s.kinds(), func(k kind) bool { return k.name != bookingUnanswered })
	s.inject(slices.Repeat(fault, 4), rand.New(rand.NewPCG(*seed, 3)))
	stop()
	s.newComparison().compareCounts()
	doubles := s.found(doubled)
	if len(doubles) == 0 {
		t.Fatal("the harness found nothing doubled")
	}
	t.Logf("%d counts, such as: %s", len(doubles), doubles[0])
}

func TestWithoutTheCursorFenceReadersSeeHalfABoard(t *testing.T) {
	t.Parallel()
	s := newShop(t, mutant(t, "internal/live/write.go", "if len(entries) > 0 {", "if false {"), *seed, 1)
	s.traffic.open()
	s.background(append(s.readers(new(atomic.Int64)), s.traffic.flow)...)
	s.must(await(t.Context(), "a reader sees half a board", func(ctx context.Context) error {
		if len(s.found(halfBoard)) > 0 {
			return nil
		}
		return errors.Join(s.redis.FlushAll(ctx).Err(), errors.New("every board was whole"))
	}))
	t.Log(s.found(halfBoard)[0])
}
