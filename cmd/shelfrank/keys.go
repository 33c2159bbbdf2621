package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/shelfrank/shelfrank/internal/keys"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
)

type keysCmd struct {
	Create keysCreateCmd `cmd:"" help:"Make a key and print its secret, once."`
	List   keysListCmd   `cmd:"" help:"List the keys, without their secrets."`
	Revoke keysRevokeCmd `cmd:"" help:"Revoke a key. It stops working on every replica within a second."`
}

func (s databaseSettings) withKeys(ctx context.Context, do func(keys.Store) error) error {
	pool, err := s.pool(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	return do(keys.NewStore(pool))
}

type keysCreateCmd struct {
	databaseSettings `embed:""`
	Scope            string          `required:"" enum:"read,ingest,admin" placeholder:"SCOPE" help:"read, ingest or admin. Admin includes the other two."`
	Name             string          `placeholder:"TEXT" help:"Who or what will use the key."`
	Expires          expiry          `placeholder:"WHEN" help:"When the key stops working: after a duration such as 90d or 12h, or at an RFC 3339 time. The default is never."`
	RateLimit        *ratelimit.Rate `placeholder:"RATE" help:"The key's own limit on each route, such as 6000/1m, or off."`
	Format           string          `enum:"text,json" default:"text" help:"text or json."`
}

func (*keysCreateCmd) Help() string {
	return `Only the secret goes to standard output, so a script can take it.

	shelfrank keys create --scope read --name storefront
	KEY=$(shelfrank keys create --scope ingest --expires 90d --rate-limit 6000/1m)`
}

func (c *keysCreateCmd) Validate() error {
	if len(c.Name) > 128 || !utf8.ValidString(c.Name) || strings.ContainsFunc(c.Name, unicode.IsControl) {
		return errors.New("--name must be one line of at most 128 bytes")
	}
	return nil
}

func (c *keysCreateCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withKeys(ctx, func(store keys.Store) error {
		key, secret, err := store.Create(ctx, keys.Key{Name: c.Name, Scope: c.Scope, Limit: c.RateLimit, ExpiresAt: c.Expires.at})
		if err != nil {
			return err
		}
		if c.Format == "json" {
			return json.NewEncoder(out).Encode(struct {
				keys.Key
				Secret string `json:"key"`
			}{key, secret})
		}
		fmt.Fprintf(os.Stderr, "Created the %s key %s. Its secret is not shown again:\n", key.Scope, key.ID)
		_, err = fmt.Fprintln(out, secret)
		return err
	})
}

type expiry struct{ at *time.Time }

func (e *expiry) UnmarshalText(raw []byte) error {
	text := string(raw)
	var at time.Time
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		at = time.Now().AddDate(0, 0, int(days))
	} else if span, err := time.ParseDuration(text); err == nil {
		at = time.Now().Add(span)
	} else if at.UnmarshalText(raw) != nil {
		return fmt.Errorf("%q is neither a span like 90d or 12h nor a time like 2030-01-31T00:00:00Z", text)
	}
	if !at.After(time.Now()) {
		return fmt.Errorf("%q is not in the future", text)
	}
	e.at = &at
	return nil
}

type keysListCmd struct {
	databaseSettings `embed:""`
	Format           string `enum:"table,json" default:"table" help:"table or json."`
}

func (*keysListCmd) Help() string { return "\tshelfrank keys list --format json" }

func (c *keysListCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withKeys(ctx, func(store keys.Store) error {
		list, err := store.List(ctx)
		if err != nil {
			return err
		}
		if c.Format == "json" {
			return json.NewEncoder(out).Encode(list)
		}
		t := newTable(out)
		t.row("ID", "SCOPE", "STATE", "LIMIT", "CREATED", "EXPIRES", "NAME")
		for _, key := range list {
			limit, expires := "default", "never"
			if key.Limit != nil {
				limit = key.Limit.String()
			}
			if key.ExpiresAt != nil {
				expires = key.ExpiresAt.Format(time.RFC3339)
			}
			t.row(key.ID, key.Scope, key.State(), limit, key.CreatedAt.Format(time.RFC3339), expires, key.Name)
		}
		return t.Flush()
	})
}

type keysRevokeCmd struct {
	databaseSettings `embed:""`
	Key              string `arg:"" help:"The key's id, as keys list shows it, or its secret."`
}

func (*keysRevokeCmd) Help() string { return "\tshelfrank keys revoke k3vq7mzp2a" }

func (c *keysRevokeCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withKeys(ctx, func(store keys.Store) error {
		key, err := store.Revoke(ctx, c.Key)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(out, "The %s key %s is revoked.\n", key.Scope, key.ID)
		return err
	})
}
