package api

import (
	"net"
	"net/http"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// tap shows the test the server's end of each connection.
type tap struct {
	net.Listener
	accepted chan net.Conn
}

func (l tap) Accept() (net.Conn, error) {
	connection, err := l.Listener.Accept()
	l.accepted <- connection
	return connection, err
}

// Loopback acknowledges everything, so this checks what the kernel was told.
func TestAPeerThatAcknowledgesNothingIsGivenUp(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	tapped, s := tap{listener, make(chan net.Conn, 2)}, serving(t, Settings{}, answerOK)
	go func() { _ = s.Serve(t.Context(), tapped) }() // a failure fails the request
	testenv.Send(t, http.MethodGet, "http://"+listener.Addr().String()+"/healthz", "", "")

	raw, err := (<-tapped.accepted).(*net.TCPConn).SyscallConn()
	if err != nil {
		t.Fatal(err)
	}
	var milliseconds int
	_ = raw.Control(func(socket uintptr) {
		milliseconds, err = unix.GetsockoptInt(int(socket), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT)
	})
	if milliseconds != 30_000 {
		t.Errorf("TCP_USER_TIMEOUT is %d ms, %v", milliseconds, err)
	}
}
