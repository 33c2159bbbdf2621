//go:build chaos

package chaos

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/shelfrank/shelfrank/internal/devstack"
)

// moment is where in a transaction a trap springs.
type moment int

const (
	atStatement  moment = iota // the statement is held back until the trap is released
	beforeCommit               // the connection is cut, and the server never gets the COMMIT
	afterCommit                // the server commits, and the connection is cut before its answer
)

// trap catches the first process of a role that sends a statement.
type trap struct {
	statement *regexp.Regexp
	moment    moment
	caught    chan catch
	released  chan struct{}
}

type catch struct {
	process *devstack.Process
	match   string // of the statement's last group
}

// catch sets a trap and waits until it springs. Call release in any case.
func (r *role) catch(ctx context.Context, statement string, at moment) (caught catch, release func(), err error) {
	t := &trap{regexp.MustCompile(statement), at, make(chan catch, 1), make(chan struct{})}
	r.trap.Store(t)
	release = func() { r.trap.CompareAndSwap(t, nil); close(t.released) }
	select {
	case caught = <-t.caught:
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(timeout):
		err = fmt.Errorf("no process sent %q within %s", statement, timeout)
	}
	return caught, release, err
}

// startProxy returns an address at which the role's nth process reaches PostgreSQL.
func (s *shop) startProxy(r *role, n int) string {
	listener, err := new(net.ListenConfig).Listen(s.t.Context(), "tcp", "127.0.0.1:0")
	s.must(err)
	s.t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := new(net.Dialer).DialContext(context.Background(), "tcp", s.Postgres.Addr)
			if err != nil {
				_ = client.Close()
				continue
			}
			l := &link{role: r, process: n, client: client, server: server}
			go l.relay(client, server, l.request)
			go l.relay(server, client, l.answer)
		}
	}()
	return listener.Addr().String()
}

// link is one proxied connection.
type link struct {
	role           *role
	process        int
	client, server net.Conn

	marked     *trap                // its statement was sent in the open transaction
	unanswered atomic.Pointer[trap] // the next answer is that of the COMMIT
}

// relay copies until pass refuses, or either end closes.
func (l *link) relay(from, to net.Conn, pass func([]byte) bool) {
	defer func() { _, _ = l.client.Close(), l.server.Close() }()
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil || !pass(buffer[:n]) {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// request relies on pgx writing a statement and its arguments at once.
func (l *link) request(sent []byte) bool {
	t := l.role.trap.Load()
	if t == nil {
		return true
	}
	if match := t.statement.FindSubmatch(sent); match != nil {
		if l.marked = t; t.moment == atStatement && l.spring(t, match[len(match)-1]) {
			<-t.released
		}
	}
	if bytes.HasSuffix(sent, []byte("rollback\x00")) {
		l.marked = nil
	}
	if l.marked != t || !bytes.HasSuffix(sent, []byte("commit\x00")) {
		return true
	}
	l.marked = nil
	if t.moment == afterCommit {
		l.unanswered.Store(t)
		return true
	}
	return !l.spring(t, nil)
}

func (l *link) answer(sent []byte) bool {
	t := l.unanswered.Swap(nil)
	return t == nil || !bytes.Contains(sent, []byte("COMMIT")) || !l.spring(t, nil)
}

// spring reports whether this link is the one that t catches.
func (l *link) spring(t *trap, match []byte) bool {
	if !l.role.trap.CompareAndSwap(t, nil) {
		return false
	}
	t.caught <- catch{l.role.processes[l.process], string(match)}
	return true
}
