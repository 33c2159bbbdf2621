package devstack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/shelfrank/shelfrank/internal/ops"
)

// lockTimeout lets a stack that is just exiting finish before another is refused its folder.
const lockTimeout = 3 * time.Second

// claimDir creates the data folder and locks it until the returned file is closed or the process dies.
func claimDir(ctx context.Context, dir string) (*os.File, error) {
	_, absent := os.Stat(dir)
	if err := os.MkdirAll(filepath.Join(dir, "logs"), 0o700); err != nil {
		return nil, err
	}
	if absent != nil { // the folder holds keys, and may lie in a repository
		if err := os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lock, err := lockFile(ctx, filepath.Join(dir, "lock"))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another `shelfrank dev` is using %s: stop it, or give this one another --dir", dir)
	}
	return lock, err
}

// lockFile waits for an exclusive lock, which closing the file gives up.
func lockFile(ctx context.Context, path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = ops.Sleep(ctx, probePause)
		}
		if err != nil {
			_ = file.Close()
			return nil, fmt.Errorf("lock %s: %w", path, err)
		}
	}
}

// keep returns the value stored in a file, after storing first if there is none.
func keep(path, first string) (string, error) {
	kept, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return first, writeWhole(path, first+"\n")
	}
	return strings.TrimSpace(string(kept)), err
}

// writeWhole writes a private file that a reader finds either complete or not at all.
func writeWhole(path, text string) error {
	if err := os.WriteFile(path+".new", []byte(text), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
