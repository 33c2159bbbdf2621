package main

import (
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestRoomsCommand(t *testing.T) {
	t.Setenv("SHELFRANK_DATABASE_URL", testenv.Postgres(t))
	t.Setenv("SHELFRANK_REDIS_URL", testenv.RedisURL(t))
	t.Setenv("SHELFRANK_NAMESPACE", testenv.Namespace(t))
	for _, step := range []struct {
		command string
		status  int
		prints  string
	}{
		{"migrate", 0, "up to date"},
		{"rooms set drop", exitUsage, "needs --capacity"},
		{"rooms set a/b --capacity 1", exitUsage, "room must be"},
		{"rooms set drop --capacity 5 --admit-per-second 0.5 --require-user --opens-at 2100-01-01T10:00:00+09:00", 0, "opens 2100-01-01T10:00:00+09:00"},
		{"rooms set drop --capacity 7 --opens-at none --format json", 0, `"capacity":7,"admitPerSecond":0.5,`},
		{"rooms set drop --capacity 0", exitUsage, "capacity must be"},
		{"rooms set drop --admit-per-second NaN", exitUsage, "admitPerSecond must be"},
		{"rooms set drop --opens-at noon", exitUsage, "--opens-at"},
		{"rooms show drop", 0, "Needs a user  true"},
		{"rooms set drop --no-require-user", 0, "Needs a user  false"},
		{"rooms set drop --redirect-url https://pay.example/checkout?a=b", 0, "Links back to https://pay.example/\n"},
		{"rooms set drop --shop-url https://shop.example/sale", 0, "Links back to https://shop.example/sale\n"},
		{"rooms set drop --shop-url javascript:back()", exitUsage, "shopUrl must be"},
		{"rooms pause drop", 0, "drop (paused)"},
		{"rooms close drop", 0, "drop (closed, paused)"},
		{"rooms resume drop", 0, "drop (closed)"},
		{"rooms reopen drop", 0, "drop (open)"},
		{"rooms", 0, "drop  open   0        0       7"},
		{"rooms delete drop", 0, "Deleted drop"},
		{"rooms pause drop", exitFailed, "no such room"},
		{"rooms list --format json", 0, "[]"},
	} {
		var output strings.Builder
		if status := run(t.Context(), strings.Fields(step.command), &output, &output); status != step.status || !strings.Contains(output.String(), step.prints) {
			t.Fatalf("shelfrank %s: status %d, want %d with %q in:\n%s", step.command, status, step.status, step.prints, &output)
		}
	}
}
