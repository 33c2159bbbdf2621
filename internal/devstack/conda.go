package devstack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var errNoInstaller = errors.New("put micromamba, mamba or conda on PATH and run this again")

// FindOrInstall returns the path of a program on PATH, or else in the pinned package, which it installs.
func FindOrInstall(ctx context.Context, name, pin string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	prefix, err := Install(ctx, io.Discard, pin)
	if err != nil {
		return "", fmt.Errorf("found no %s: %w", name, err)
	}
	return filepath.Join(prefix, "bin", name), nil
}

// Install puts a package from conda-forge, pinned as in NAME=VERSION, into a folder in the user's cache,
// unless it is there already. It returns that folder. The flags are for the installer.
func Install(ctx context.Context, progress io.Writer, pin string, flags ...string) (prefix string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("install %s: %w", pin, err)
	}
	prefix = filepath.Join(cache, "shelfrank", strings.ReplaceAll(pin, "=", "-"))
	// A conda prefix cannot be built aside and moved, so a mark tells a whole one from an interrupted one.
	mark := filepath.Join(prefix, ".complete")

	if err := os.MkdirAll(filepath.Dir(prefix), 0o750); err != nil {
		return "", err
	}
	lock, err := lockFile(ctx, prefix+".lock")
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	if _, err := os.Stat(mark); !errors.Is(err, fs.ErrNotExist) {
		return prefix, err
	}

	installer, ok := findInstaller()
	if !ok {
		return "", errNoInstaller
	}
	fmt.Fprintf(progress, "Installing %s from conda-forge into %s\n", pin, prefix)
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	args := append([]string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", pin}, flags...)
	if err := ordinary.runQuietly(ctx, command(installer, args...)); err != nil {
		return "", fmt.Errorf("install %s: %w", pin, err)
	}
	return prefix, os.WriteFile(mark, nil, 0o600)
}

func findInstaller() (string, bool) {
	// A shell set up for conda may have only a function of that name, and the path in a variable.
	for _, name := range []string{"micromamba", "mamba", "conda", os.Getenv("MAMBA_EXE"), os.Getenv("CONDA_EXE")} {
		if path, err := exec.LookPath(name); err == nil {
			return path, true
		}
	}
	return "", false
}
