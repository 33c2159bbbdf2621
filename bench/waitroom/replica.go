package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/shelfrank/shelfrank/bench/rig"
)

// replica is a `shelfrank api` process, and a client of one room on it.
type replica struct {
	roomURL, key string
	pid          int
	kill         func()
}

func startReplica(ctx context.Context, binary, room, key string) (*replica, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().String()
	if err := listener.Close(); err != nil {
		return nil, err
	}
	// The process outlives an interrupt for as long as it takes to delete the room.
	process := exec.CommandContext(context.WithoutCancel(ctx), binary, "api", "--log-level=warn")
	process.Env = append(os.Environ(), "SHELFRANK_HTTP_ADDR="+address, "SHELFRANK_OPS_ADDR=127.0.0.1:0", "SHELFRANK_ADMIN_KEY="+key)
	process.Stderr = os.Stderr
	if err := process.Start(); err != nil {
		return nil, err
	}
	r := &replica{roomURL: "http://" + address + "/api/v1/rooms/" + room, key: key, pid: process.Process.Pid}
	r.kill = sync.OnceFunc(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	})
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err == nil {
			return r, connection.Close()
		}
		if time.Now().After(deadline) || ctx.Err() != nil {
			r.kill()
			return nil, fmt.Errorf("start a replica: %w", err)
		}
	}
}

func (r *replica) send(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	return rig.Send(ctx, method, r.roomURL+path, r.key, body)
}

func (r *replica) call(ctx context.Context, method, path string, body, data any) (err error) {
	var encoded []byte
	if body != nil {
		if encoded, err = json.Marshal(body); err != nil {
			return err
		}
	}
	text, err := rig.Call(ctx, method, r.roomURL+path, r.key, encoded)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, &struct{ Data any }{data})
}
