package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestBashCompletesCommandsAndFlags(t *testing.T) {
	t.Parallel()
	// Runs what the set-up registered, as bash does on Tab.
	const script = `eval "$("$0" completion bash)"; eval "set -- $(complete -p shelfrank)"; COMP_LINE=$LINE eval "$5"`
	for line, want := range map[string]string{"shelfrank con": "consumer", "shelfrank top --per": "--period", "shelfrank import ev": "events"} {
		shell := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-c", script, testenv.Binary(t))
		shell.Env = append(os.Environ(), "LINE="+line)
		if got, err := shell.Output(); err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%q completes to %q (%v), want %q", line, got, err, want)
		}
	}
}
