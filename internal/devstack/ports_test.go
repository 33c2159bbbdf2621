package devstack

import (
	"errors"
	"syscall"
	"testing"
)

// The kernel refuses the second reservation, so it does for another process too.
// It is not parallel, because a process that another test forks holds a copy of the probing listener until its exec.
func TestChosenPortIsReservedBeforeItsServerListens(t *testing.T) {
	addr, err := FreeAddr(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if err := reserve(t.Context(), addr); !errors.Is(err, syscall.EADDRINUSE) {
		t.Errorf("reserving %s again: got %v, want a refusal", addr, err)
	}
	if err := tryListen(t.Context(), addr); err != nil {
		t.Errorf("its server cannot listen: %v", err)
	}
}
