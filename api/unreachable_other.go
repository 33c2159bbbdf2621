//go:build !linux

package api

import (
	"context"
	"net"
)

// dropWhenUnreachable leaves it to the system: TCP_USER_TIMEOUT is Linux's.
func dropWhenUnreachable(ctx context.Context, _ net.Conn) context.Context { return ctx }
