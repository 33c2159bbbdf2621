package main

import (
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestATinyBacklogGivesTheSameBoardsAndATable(t *testing.T) {
	testenv.RedisURL(t) // it starts servers of its own, but only where the other tests have them
	chosen, err := choose("mix,aged")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), options{binary: testenv.Binary(t), scale: 0.001, runs: 1, alone: true}, chosen, &out, t.Output()); err != nil {
		t.Fatal(err)
	}
	if row := "| the real mix after 10,000 events, until settled | "; !strings.Contains(out.String(), row) {
		t.Errorf("no row starts with %q in:\n%s", row, &out)
	}
}
