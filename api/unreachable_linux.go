package api

import (
	"context"
	"net"

	"golang.org/x/sys/unix"
)

// dropWhenUnreachable ends a connection whose peer acknowledges nothing for writeTimeout. A stream's small
// writes never block, and they suspend TCP's keep-alive, so a phone that went offline would otherwise
// hold its place in a waiting room for the quarter of an hour that Linux retransmits.
func dropWhenUnreachable(ctx context.Context, connection net.Conn) context.Context {
	tcp, is := connection.(*net.TCPConn)
	if !is {
		return ctx
	}
	// A connection that cannot take the option is served all the same.
	if raw, err := tcp.SyscallConn(); err == nil {
		_ = raw.Control(func(socket uintptr) {
			_ = unix.SetsockoptInt(int(socket), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(writeTimeout.Milliseconds()))
		})
	}
	return ctx
}
