package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

// Shared returns a path under the folder "shared" beside the checkout, which holds data sets too large
// for the repository. It skips the test when the path is absent.
func Shared(t testing.TB, relativePath string) string {
	t.Helper()
	path := filepath.Join(checkout(), "..", "shared", relativePath)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("this test needs data from beside the checkout: %v", err)
	}
	return path
}

// Program returns the path of a program on PATH. Without it the test is skipped, or fails when CI is
// "true", so that CI cannot pass by leaving tests out.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	switch {
	case err == nil:
	case os.Getenv("CI") == "true":
		t.Fatalf("%s is not on PATH: have .ci/run install it", name)
	default:
		t.Skipf("this test needs %s on PATH", name)
	}
	return path
}

// Binary returns the path of the shelfrank binary: the one that make built and named in
// SHELFRANK_TEST_BINARY, or else one built on first use.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("SHELFRANK_TEST_BINARY"); path != "" {
		return path
	}
	path, err := buildBinary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var buildBinary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(checkout(), "bin", "test", "shelfrank")
	build := exec.CommandContext(context.Background(), "go", "build", "-o", path, "./cmd/shelfrank")
	build.Dir = checkout()
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build shelfrank: %w\n%s", err, output)
	}
	return path, nil
})

func checkout() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}
