// Package keys issues API keys, and verifies them without a trip to the
// database for each request.
package keys

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/ratelimit"
)

// secretPrefix lets people and secret scanners recognise a key.
const secretPrefix = "srk_"

// ErrUnknown is the error for a secret or an id that belongs to no key.
var ErrUnknown = errors.New("there is no such key")

// Key is all that is kept of a key. It cannot be used to make a request.
type Key struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Scope     string          `json:"scope"`
	Limit     *ratelimit.Rate `json:"rateLimit"` // nil: the server's limit for keys
	CreatedAt time.Time       `json:"createdAt"`
	ExpiresAt *time.Time      `json:"expiresAt"`
	RevokedAt *time.Time      `json:"revokedAt"`
}

// State says whether a key works.
type State string

// The states of a key.
const (
	Active  State = "active"
	Expired State = "expired"
	Revoked State = "revoked"
)

// State returns the key's state now.
func (k *Key) State() State {
	switch {
	case k.RevokedAt != nil:
		return Revoked
	case k.ExpiresAt != nil && !time.Now().Before(*k.ExpiresAt):
		return Expired
	}
	return Active
}

type digest [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

// Store keeps keys in PostgreSQL.
type Store struct{ pool *pgxpool.Pool }

// NewStore returns the store in pool's database.
func NewStore(pool *pgxpool.Pool) Store { return Store{pool} }

const columns = `id, name, scope, rate_limit, created_at, expires_at, revoked_at`

// Create makes a key with the name, scope, limit and expiry of wanted. Its secret cannot be had again.
func (s Store) Create(ctx context.Context, wanted Key) (key Key, secret string, err error) {
	// The secret starts with the id, so that whoever finds a leaked one knows what to revoke.
	id := strings.ToLower(rand.Text()[:10])
	secret = secretPrefix + id + "_" + rand.Text()
	hash := digestOf(secret)
	var limit *string
	if wanted.Limit != nil {
		limit = new(wanted.Limit.String())
	}
	key, err = s.one(ctx, `insert into api_keys (id, name, scope, hash, rate_limit, expires_at)
		values ($1, $2, $3, $4, $5, $6) returning `+columns, id, wanted.Name, wanted.Scope, hash[:], limit, wanted.ExpiresAt)
	if err != nil {
		return Key{}, "", fmt.Errorf("create key: %w", err)
	}
	return key, secret, nil
}

// List returns every key, oldest first.
func (s Store) List(ctx context.Context) ([]Key, error) {
	rows, _ := s.pool.Query(ctx, `select `+columns+` from api_keys order by created_at, id`)
	list, err := pgx.CollectRows(rows, scanKey)
	if err != nil {
		return nil, fmt.Errorf("list keys: %w", err)
	}
	return list, nil
}

// Revoke ends the key with that id, or whose secret holds that id. Repeating it changes nothing.
func (s Store) Revoke(ctx context.Context, idOrSecret string) (Key, error) {
	id, _, _ := strings.Cut(strings.TrimPrefix(idOrSecret, secretPrefix), "_")
	key, err := s.one(ctx, `update api_keys set revoked_at = coalesce(revoked_at, now()) where id = $1 returning `+columns, id)
	if err != nil {
		return Key{}, fmt.Errorf("revoke key: %w", err)
	}
	return key, nil
}

// Find returns the key of a secret, whatever its state, or ErrUnknown.
func (s Store) Find(ctx context.Context, secret string) (Key, error) {
	hash := digestOf(secret)
	return s.one(ctx, `select `+columns+` from api_keys where hash = $1`, hash[:])
}

func (s Store) one(ctx context.Context, query string, args ...any) (Key, error) {
	rows, _ := s.pool.Query(ctx, query, args...)
	key, err := pgx.CollectExactlyOneRow(rows, scanKey)
	if errors.Is(err, pgx.ErrNoRows) {
		return Key{}, ErrUnknown
	}
	return key, err
}

func scanKey(row pgx.CollectableRow) (Key, error) {
	var key Key
	var limit *string
	err := row.Scan(&key.ID, &key.Name, &key.Scope, &limit, &key.CreatedAt, &key.ExpiresAt, &key.RevokedAt)
	if err != nil || limit == nil {
		return key, err
	}
	key.Limit = new(ratelimit.Rate)
	return key, key.Limit.UnmarshalText([]byte(*limit))
}
