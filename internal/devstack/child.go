package devstack

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// stopGrace is how long a child may take to shut down before it is killed.
const stopGrace = 20 * time.Second

// watchdogScript waits for the end of its input and then signals its own process group. The kernel closes
// that pipe however this process dies, so even kill -9 leaves nothing behind, on Linux and macOS alike.
const watchdogScript = `trap '' HUP INT QUIT TERM; echo; read -r _; kill -s CONT 0; kill -"$0" 0`

// launch describes how to run a program and how to end it.
type launch struct {
	// stop asks for an orderly shutdown; crash ends the program and its children at once.
	stop, crash syscall.Signal
	// start replaces [exec.Cmd.Start] when it is set.
	start func(*exec.Cmd) error
}

var ordinary = launch{stop: syscall.SIGTERM, crash: syscall.SIGKILL}

// child is one run of a program, in a process group that a watchdog leads. Being outside the terminal's
// group, it does not get Ctrl-C, which lets the stack stop in order.
type child struct {
	launch
	cmd  *exec.Cmd
	done chan struct{}
	err  error // set before done is closed
}

func (l launch) spawn(cmd *exec.Cmd) (*child, error) {
	group, release, err := startWatchdog(l.crash)
	if err != nil {
		return nil, fmt.Errorf("start watchdog: %w", err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	cmd.WaitDelay = time.Second // a grandchild may hold the output pipe until the watchdog ends it
	start := (*exec.Cmd).Start
	if l.start != nil {
		start = l.start
	}
	if err := start(cmd); err != nil {
		release()
		return nil, err
	}
	c := &child{launch: l, cmd: cmd, done: make(chan struct{})}
	go func() {
		c.err = cmd.Wait()
		release()
		close(c.done)
	}()
	return c, nil
}

// startWatchdog returns a new process group, and a function that ends whatever is left in it.
func startWatchdog(crash syscall.Signal) (group int, release func(), err error) {
	watchdog := command("/bin/sh", "-c", watchdogScript, strconv.Itoa(int(crash)))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err != nil {
		return 0, nil, err
	}
	armed, err := watchdog.StdoutPipe()
	if err != nil {
		return 0, nil, err
	}
	if err := watchdog.Start(); err != nil {
		return 0, nil, err
	}
	release = func() {
		_ = lifeline.Close()
		_ = watchdog.Wait() // it ends by its own signal
	}
	if _, err := armed.Read(make([]byte, 1)); err != nil {
		release()
		return 0, nil, err
	}
	return watchdog.Process.Pid, release, nil
}

// run runs a program to its end, or stops it when ctx ends.
func (l launch) run(ctx context.Context, cmd *exec.Cmd) error {
	c, err := l.spawn(cmd)
	if err != nil {
		return err
	}
	select {
	case <-c.done:
		return c.err
	case <-ctx.Done():
		c.end(l.stop)
		return ctx.Err()
	}
}

// end sends a signal and waits for the child to exit.
func (c *child) end(signal syscall.Signal) {
	// Signalling fails only when the child has exited already.
	_ = c.cmd.Process.Signal(signal)
	_ = c.cmd.Process.Signal(syscall.SIGCONT) // a frozen child could not act on it
	select {
	case <-c.done:
	case <-time.After(stopGrace):
		_ = c.cmd.Process.Kill()
		<-c.done
	}
}

// command binds no context, because a child outlives the call that starts it and is ended by signals.
func command(path string, args ...string) *exec.Cmd {
	return exec.CommandContext(context.Background(), path, args...)
}
