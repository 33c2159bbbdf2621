package devstack

import (
	"os"
	"os/exec"
)

// Spawn starts a server that is no part of a stack, as a stack starts its own: it cannot outlive this process, and it does not run as root.
// done is closed when it has ended.
func Spawn(cmd *exec.Cmd) (done <-chan struct{}, err error) {
	launcher := ordinary
	if os.Geteuid() == 0 {
		launcher.start = startWithoutRoot
	}
	started, err := launcher.spawn(cmd)
	if err != nil {
		return nil, err
	}
	return started.done, nil
}
