//go:build !linux

package devstack

import (
	"errors"
	"os/exec"
)

var errRoot = errors.New("PostgreSQL refuses to run as root: run shelfrank without sudo")

func handOver(string) error { return errRoot }

func startWithoutRoot(*exec.Cmd) error { return errRoot }
