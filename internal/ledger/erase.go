package ledger

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/facts"
)

// Erase removes all that names a user: likes, which stop counting, and dead letters. Orders are stored
// without their user. The user's earlier likes and dead letters that are still on their way are never stored.
func (l *Ledger) Erase(ctx context.Context, userID string, mode Mode) (Removed, error) {
	// The erasure is noted first, so that nothing can slip in behind the searches.
	removed, err := l.correct(ctx, mode, func(c *change, _ *Removed) error {
		c.writes.Queue(`insert into erased_users values ($1, $2) on conflict (user_hash) do update set erased_at = $2`, c.userHash(userID), l.Now().UnixNano())
		return nil
	})
	if err == nil {
		removed.Likes, err = l.correctLikes(ctx, mode, `user_id = $1`, []any{userID}, func(facts.Likes) facts.Likes { return nil })
	}
	if err != nil {
		return removed, fmt.Errorf("erase: %w", err)
	}
	letters, err := l.deadLettersNaming(ctx, userID)
	removed.DeadLetters = int64(len(letters))
	if err == nil && mode == Apply {
		_, err = l.pool.Exec(ctx, `delete from dead_letters where id = any($1)`, letters)
	}
	if err != nil {
		return removed, fmt.Errorf("erase dead letters: %w", err)
	}
	return removed, nil
}

func (c *change) userHash(userID string) []byte {
	hash := hmac.New(sha256.New, c.userKey)
	hash.Write([]byte(userID))
	return hash.Sum(nil)
}

// withoutErased drops the likes or dead letters that name a user who was erased after their time, which is in Unix nanoseconds.
func withoutErased[T any](ctx context.Context, c *change, items []T, timeOf func(*T) int64, usersOf func(*T) []string) ([]T, error) {
	suspects := map[string][]int{} // by hash
	for i := range items {
		if timeOf(&items[i]) <= c.lastErasure {
			for _, user := range usersOf(&items[i]) {
				hash := string(c.userHash(user))
				suspects[hash] = append(suspects[hash], i)
			}
		}
	}
	if len(suspects) == 0 {
		return items, nil
	}
	var (
		hashes   [][]byte
		hash     []byte
		erasedAt int64
		erased   = make([]bool, len(items))
	)
	for hash := range suspects {
		hashes = append(hashes, []byte(hash))
	}
	rows, _ := c.tx.Query(ctx, `select user_hash, erased_at from erased_users where user_hash = any($1)`, hashes)
	if _, err := pgx.ForEachRow(rows, []any{&hash, &erasedAt}, func() error {
		for _, i := range suspects[string(hash)] {
			erased[i] = erased[i] || timeOf(&items[i]) <= erasedAt
		}
		return nil
	}); err != nil {
		return nil, fmt.Errorf("look up erased users: %w", err)
	}
	var kept []T
	for i, item := range items {
		if !erased[i] {
			kept = append(kept, item)
		}
	}
	return kept, nil
}
