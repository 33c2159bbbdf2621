package devstack

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	nobody = 65534
	// noSetuidFixup is SECBIT_NO_SETUID_FIXUP. Without it access(2), with which PostgreSQL looks for its
	// own programs, ignores capabilities.
	noSetuidFixup = 1 << 2
)

// handOver makes the user that [startWithoutRoot] switches to the owner of a folder.
func handOver(dir string) error { return os.Chown(dir, nobody, nobody) }

// startWithoutRoot starts PostgreSQL, which refuses to run as root, as "nobody". It keeps the capability
// to pass file permissions, since its programs and data may lie under root's private home. Unlike a user
// namespace, this also works in an ordinary container.
func startWithoutRoot(cmd *exec.Cmd) error {
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	cmd.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_DAC_OVERRIDE}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so that no other goroutine inherits the changed thread
		if err := unix.Prctl(unix.PR_SET_SECUREBITS, noSetuidFixup, 0, 0, 0); err != nil {
			started <- fmt.Errorf("give up root (run shelfrank as another user instead): %w", err)
			return
		}
		started <- cmd.Start()
	}()
	return <-started
}
