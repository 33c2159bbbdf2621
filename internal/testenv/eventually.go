package testenv

import (
	"testing"
	"time"
)

// timeout is long enough for a loaded machine under the race detector. Only a failing test waits for it.
const timeout = 90 * time.Second

// Eventually polls until done reports true, and fails the test if it never does.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(timeout)
	for pause := time.Millisecond; !done(); pause = min(2*pause, 100*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %s in vain: %s", timeout, what)
		}
		time.Sleep(pause)
	}
}
