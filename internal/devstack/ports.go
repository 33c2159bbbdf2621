package devstack

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

const loopback = "127.0.0.1"

// Free ports come from below the range that kernels use for outgoing connections, one of which could
// otherwise take the port of a server while it is down for a restart.
const (
	firstFreePort = 20000
	lastFreePort  = 32000
)

// reservations holds a UDP socket on each port that was chosen. A server may bind its TCP port only seconds later,
// or be down for a restart, and meanwhile the socket keeps this process and all others from choosing that port.
var reservations sync.Map

// FreeAddr returns a loopback address that nothing listens on. No other caller gets it while this process lives.
func FreeAddr(ctx context.Context) (string, error) {
	var err error
	for range 100 {
		addr := loopbackAddr(firstFreePort + rand.IntN(lastFreePort-firstFreePort))
		if err = reserve(ctx, addr); err == nil {
			return addr, nil
		}
	}
	return "", errors.Join(errors.New("found no free port"), err)
}

func reserve(ctx context.Context, addr string) error {
	socket, err := new(net.ListenConfig).ListenPacket(ctx, "udp", addr)
	if err != nil {
		return err
	}
	if err := tryListen(ctx, addr); err != nil {
		return errors.Join(err, socket.Close())
	}
	reservations.Store(addr, socket)
	return nil
}

// claim checks that addr is free for the thing named.
func claim(ctx context.Context, what, addr string) error {
	if err := tryListen(ctx, addr); err != nil {
		return fmt.Errorf("cannot use %s for %s (%w): stop the program that listens there, or add --free-ports "+
			"(with make: make demo ARGS=--free-ports)", addr, what, err)
	}
	return nil
}

func tryListen(ctx context.Context, addr string) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure.Err
	} else if err != nil {
		return err
	}
	return listener.Close()
}

func loopbackAddr(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func portOf(addr string) string {
	_, port, _ := net.SplitHostPort(addr) // every address here has been listened on
	return port
}
