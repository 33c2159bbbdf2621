package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/shelfrank/shelfrank/bench/rig"
)

// frontDoor runs bench/frontdoor: the limiter beside two libraries, and key checks with and without their cache.
func (b *bench) frontDoor(ctx context.Context) error {
	return b.program(ctx, "frontdoor", "The limiter and the key cache",
		fmt.Sprint("-rounds=", b.runs), fmt.Sprint("-span=", b.span(2*time.Second)), fmt.Sprint("-flood=", b.size(50_000)))
}

// waitingRoom runs bench/waitroom: a long line on two replicas, one of which is killed.
func (b *bench) waitingRoom(ctx context.Context) error {
	return b.program(ctx, "waitroom", "The waiting room",
		"-shelfrank="+b.binary, fmt.Sprint("-tickets=", b.size(100_000)), fmt.Sprint("-streams=", b.size(10_000)))
}

// program runs a benchmark that is a command of its own on an empty shop, and quotes what it prints.
func (b *bench) program(ctx context.Context, name, title string, args ...string) error {
	path, err := b.build(ctx, "bench/"+name)
	if err != nil {
		return err
	}
	output, err := withShop(ctx, b, rig.Empty, func(shop *rig.Shop) ([]byte, error) {
		cmd := exec.CommandContext(ctx, path, args...)
		cmd.Env, cmd.Stderr = append(os.Environ(), shop.Env()...), b.Progress
		return cmd.Output()
	})
	b.Quote(title, string(output))
	return err
}
