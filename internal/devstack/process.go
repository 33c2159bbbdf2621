package devstack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	startTimeout = 2 * time.Minute
	probeTimeout = 5 * time.Second
	probePause   = 50 * time.Millisecond
	restartPause = time.Second
)

// Process is a server or a role. It can be started, stopped and killed any number of times, and keeps its
// address and its data. Call Start from one goroutine at a time.
type Process struct {
	// Name is "postgres", "redis", "temporal", "kafka" or the name of a role.
	Name string
	// Addr is the host and port of a server, or the operations port of a role.
	Addr string
	// Log is the file that receives its output.
	Log string

	launch  launch
	command func() *exec.Cmd
	probe   func(context.Context) error
	current atomic.Pointer[child]
}

// Start starts the process and waits until it answers.
func (p *Process) Start(ctx context.Context) error {
	select {
	case <-p.Done():
	default:
		return fmt.Errorf("%s is already running", p.Name)
	}
	c, err := p.spawn()
	if err != nil {
		return fmt.Errorf("start %s: %w", p.Name, err)
	}
	p.current.Store(c)
	if err := p.await(ctx, c); err != nil {
		p.Kill()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("start %s: %w\n%s", p.Name, err, logTail(p.Log))
	}
	return nil
}

func (p *Process) spawn() (*child, error) {
	log, err := os.OpenFile(p.Log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }() // the child has its own copy
	cmd := p.command()
	cmd.Stdout, cmd.Stderr = log, log
	return p.launch.spawn(cmd)
}

func (p *Process) await(ctx context.Context, c *child) error {
	deadline := time.After(startTimeout)
	for {
		attempt, cancel := context.WithTimeout(ctx, probeTimeout)
		err := p.probe(attempt)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-c.done:
			return fmt.Errorf("it ended with %s", c.cmd.ProcessState)
		case <-deadline:
			return fmt.Errorf("no answer within %s: %w", startTimeout, err)
		case <-time.After(probePause):
		}
	}
}

// Stop shuts the process down in order and waits for it. It does nothing to one that is not running.
func (p *Process) Stop() { p.end(p.launch.stop) }

// Kill ends the process as a crash would, and waits for it. The signal is SIGKILL, except that PostgreSQL
// gets SIGQUIT: that also ends its backends, and likewise forces recovery at the next start.
func (p *Process) Kill() { p.end(p.launch.crash) }

func (p *Process) end(signal syscall.Signal) {
	if c := p.current.Load(); c != nil {
		c.end(signal)
	}
}

// Signal sends a signal, such as SIGSTOP to freeze the process and SIGCONT to let it go on.
func (p *Process) Signal(signal syscall.Signal) error {
	c := p.current.Load()
	if c == nil {
		return os.ErrProcessDone
	}
	return c.cmd.Process.Signal(signal)
}

// PID is the process id of the latest run, or 0 before the first.
func (p *Process) PID() int {
	if c := p.current.Load(); c != nil {
		return c.cmd.Process.Pid
	}
	return 0
}

// Done returns a channel that is closed once the latest run has ended, or at once before the first.
func (p *Process) Done() <-chan struct{} {
	if c := p.current.Load(); c != nil {
		return c.done
	}
	ended := make(chan struct{})
	close(ended)
	return ended
}

// runQuietly runs a short-lived program, and shows its output only if it fails.
func (l launch) runQuietly(ctx context.Context, cmd *exec.Cmd) error {
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	err := l.run(ctx, cmd)
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return fmt.Errorf("%w\n%s", err, lastLines(output.String()))
	}
	return err
}

func logTail(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return err.Error()
	}
	return "the end of " + path + ":\n" + lastLines(string(text))
}

func lastLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return "  " + strings.Join(lines[max(0, len(lines)-10):], "\n  ")
}
