package main

import (
	"fmt"
	"io"
	"os"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCmd) Help() string {
	return `Put one of these in the shell's start-up file:

	eval "$(shelfrank completion bash)"
	eval "$(shelfrank completion zsh)"
	shelfrank completion fish | source`
}

// The shell calls the binary with COMP_LINE set, and kongplete answers before any command runs.
var completionSetUp = map[string]string{
	"bash": "complete -o default -C %q shelfrank\n",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -o default -C %q shelfrank\n",
	"fish": "complete -c shelfrank -a \"(env COMP_LINE=(commandline -cp) %s)\"\n",
}

func (c *completionCmd) Run(out io.Writer) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, completionSetUp[c.Shell], shellQuote(binary))
	return err
}
