//go:build chaos

package chaos

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// TestRestoreDrill brings back an old backup of PostgreSQL, and nothing else.
func TestRestoreDrill(t *testing.T) {
	t.Parallel()
	s := newShop(t, testenv.Binary(t), *seed, 1)
	run := func(args ...string) { t.Helper(); s.must(s.Run(t.Context(), args, append(os.Environ(), s.Env()...))) }
	backup := filepath.Join(t.TempDir(), "backup")
	server, err := url.Parse(s.DatabaseURL)
	s.must(err)
	server.Path = "postgres"
	restore := func() {
		run("psql", "--quiet", server.String(), "-c", "drop database shelfrank with (force)", "-c", "create database shelfrank")
		run("pg_restore", "--dbname", s.DatabaseURL, backup)
	}
	// A block does not come again from Kafka, so whatever still shows it after a restore has missed the restore.
	blockTwin := func() {
		run(s.Binary, "blocks", "add", firstTwin)
		s.must(await(t.Context(), "the API shows the block", func(ctx context.Context) error {
			got, err := readPage(ctx, s.apiURLs[0], "", "")
			if slices.ContainsFunc(got.Content, func(r row) bool { return r.ProductID == firstTwin }) {
				return errors.New("the twin is still listed")
			}
			return err
		}))
	}

	s.traffic.open()
	stop := s.background(s.traffic.flow)
	run("pg_dump", "--format", "custom", "--file", backup, s.DatabaseURL)
	stop()
	s.traffic.burst(100)
	s.wantExact()

	t.Log("restoring under running roles, with no new traffic")
	blockTwin()
	restore()
	s.wantExact()

	t.Log("restoring with the roles stopped, while traffic goes on")
	blockTwin()
	for _, p := range s.roles() {
		p.Stop()
	}
	s.traffic.burst(50)
	restore()
	for _, p := range s.roles() {
		s.must(p.Start(t.Context()))
	}
	s.wantExact()
}
