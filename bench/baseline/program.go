package baseline

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// program is a peer's process, which answers each request with some lines and then the line "end".
type program struct {
	process *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Scanner
}

func startProgram(ctx context.Context, dir, name string, args ...string) (*program, error) {
	process := exec.CommandContext(ctx, name, args...)
	process.Dir, process.Stderr = dir, os.Stderr
	input, inputErr := process.StdinPipe()
	output, outputErr := process.StdoutPipe()
	return &program{process, input, bufio.NewScanner(output)}, errors.Join(inputErr, outputErr, process.Start())
}

func (p *program) ask(request string, read func(line string) error) error {
	if _, err := fmt.Fprintln(p.input, request); err != nil {
		return err
	}
	var failure error
	for p.output.Scan() {
		if p.output.Text() == "end" {
			return failure
		}
		if err := read(p.output.Text()); err != nil && failure == nil {
			failure = fmt.Errorf("read %q from %s: %w", p.output.Text(), p.process.Path, err)
		}
	}
	return errors.Join(fmt.Errorf("%s has ended", p.process.Path), p.output.Err())
}

// Close ends the program.
func (p *program) Close() {
	_ = p.input.Close()
	_ = p.process.Wait() // ask has reported any failure
}

// install returns the path of a file in a package from conda-forge, which it installs into the user's cache folder the first time.
func install(ctx context.Context, spec, file string, flags ...string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "shelfrank", strings.ReplaceAll(spec, "=", "-"))
	path := filepath.Join(prefix, file)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	args := append([]string{"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", spec}, flags...)
	if output, err := exec.CommandContext(ctx, "micromamba", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("install %s with micromamba: %w\n%s", spec, err, output)
	}
	return path, nil
}

// findProgram takes the program on PATH, or else installs it.
func findProgram(ctx context.Context, name, spec string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	return install(ctx, spec, filepath.Join("bin", name))
}
