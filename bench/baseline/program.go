package baseline

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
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
