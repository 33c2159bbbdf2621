package ledger

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"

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
	if removed.DeadLetters = int64(len(letters)); err == nil && mode == Apply {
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

// withoutErased returns the things that name no user who was erased after their time, which is in Unix nanoseconds.
func withoutErased[T any](ctx context.Context, c *change, things []T, timeOf func(*T) int64, usersOf func(*T) []string) ([]T, error) {
	suspects := map[string][]int{} // by hash
	for i := range things {
		if timeOf(&things[i]) <= c.lastErasure {
			for _, user := range usersOf(&things[i]) {
				hash := string(c.userHash(user))
				suspects[hash] = append(suspects[hash], i)
			}
		}
	}
	if len(suspects) == 0 {
		return things, nil
	}
	var (
		hashes   [][]byte
		hash     []byte
		erasedAt int64
		erased   = make([]bool, len(things))
	)
	for hash := range suspects {
		hashes = append(hashes, []byte(hash))
	}
	rows, _ := c.tx.Query(ctx, `select user_hash, erased_at from erased_users where user_hash = any($1)`, hashes)
	if _, err := pgx.ForEachRow(rows, []any{&hash, &erasedAt}, func() error {
		for _, i := range suspects[string(hash)] {
			erased[i] = erased[i] || timeOf(&things[i]) <= erasedAt
		}
		return nil
	}); err != nil {
		return nil, fmt.Errorf("look up erased users: %w", err)
	}
	var kept []T
	for i, thing := range things {
		if !erased[i] {
			kept = append(kept, thing)
		}
	}
	return kept, nil
}

// userField matches the name of a field that may hold a user's id, or an object with that id, up to the id.
const userField = `(?i:user|customer|anonymous|visitor|client|uid)[\w .-]*[\\"']*\s*[:=]\s*(?:\{[^{}]*?"(?i:_?id)"\s*:\s*)?`

var userValue = regexp.MustCompile(userField + `(?:"([^"]{1,128})"|'?([^\s"',;&}\]]{1,128}))`)

// distinctiveBytes is the length from which an id is taken to name its user wherever it stands.
const distinctiveBytes = 8

var distinctiveText = regexp.MustCompile(`"([^"]{8,128})"|([\w.@-]{8,128})`)

// usersNamed returns the texts in the letter that deadLettersNaming would take for a user's id.
func (d *DeadLetter) usersNamed() []string {
	users := map[string]struct{}{}
	headers, _ := json.Marshal(d.Headers) // a map of strings cannot fail
	for _, text := range spellings(d.Payload, headers) {
		for _, match := range slices.Concat(userValue.FindAllSubmatch(text, -1), distinctiveText.FindAllSubmatch(text, -1)) {
			users[string(match[1])+string(bytes.TrimSuffix(match[2], []byte(".0")))] = struct{}{}
		}
	}
	return slices.Collect(maps.Keys(users))
}

// deadLettersNaming searches text, since a dead letter may be in any shape or none. A short id such
// as 7 counts only as the value of a field that is named like a user's; a long one counts anywhere.
func (l *Ledger) deadLettersNaming(ctx context.Context, userID string) ([]int64, error) {
	before := userField + `[\\"']*`
	if len(userID) >= distinctiveBytes {
		before = `(^|[^\w.@-])`
	}
	names, err := regexp.Compile(before + regexp.QuoteMeta(userID) + `(\.0)?($|[^\w.@-])`)
	if err != nil {
		return nil, err
	}
	var (
		ids              []int64
		id               int64
		payload, headers []byte
	)
	rows, _ := l.pool.Query(ctx, `
		select id, payload, convert_to(headers::text, 'UTF8') from dead_letters
		where exists (select from unnest(array[$1, '\', '%']) sign where position(convert_to(sign, 'UTF8') in payload) > 0 or strpos(headers::text, sign) > 0)`, userID)
	_, err = pgx.ForEachRow(rows, []any{&id, &payload, &headers}, func() error {
		// In a binary record that could not be decoded, nothing marks where an id ends.
		inBinary := len(userID) >= distinctiveBytes && bytes.IndexByte(payload, 0) >= 0 && bytes.Contains(payload, []byte(userID))
		if inBinary || slices.ContainsFunc(spellings(payload, headers), names.Match) {
			ids = append(ids, id)
		}
		return nil
	})
	return ids, err
}

var escapeRun = regexp.MustCompile(`(?:\\(?:u[[:xdigit:]]{4}|["\\/bfnrt]))+|(?:%[[:xdigit:]]{2})+`)

// spellings returns each text as it is, and with JSON's and URLs' escapes undone. They may be nested, as in JSON inside a JSON string.
func spellings(texts ...[]byte) (all [][]byte) {
	const deepest = 4
	for _, text := range texts {
		for range deepest {
			all = append(all, text)
			plainer := escapeRun.ReplaceAllFunc(text, unescape)
			if bytes.Equal(plainer, text) {
				break
			}
			text = plainer
		}
	}
	return all
}

// unescape cannot fail on a match of escapeRun.
func unescape(run []byte) []byte {
	var plain string
	if run[0] == '%' {
		plain, _ = url.PathUnescape(string(run))
	} else {
		_ = json.Unmarshal(slices.Concat([]byte(`"`), run, []byte(`"`)), &plain)
	}
	return []byte(plain)
}
