package main

import (
	"context"
	"fmt"
	"io"

	"github.com/shelfrank/shelfrank/internal/postgres"
)

type migrateCmd struct {
	databaseSettings `embed:""`
}

func (*migrateCmd) Help() string {
	return `Safe to run at any time, and from several replicas at once.

	shelfrank migrate --database-url postgres://localhost/shelfrank`
}

func (c *migrateCmd) Run(ctx context.Context, out io.Writer) error {
	pool, err := c.pool(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	applied, err := postgres.Migrate(ctx, pool)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "The schema is up to date (migrations applied now: %d).\n", applied)
	return err
}
