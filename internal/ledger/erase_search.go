package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"

	"github.com/jackc/pgx/v5"
)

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
	for _, text := range withUnescaped(d.Payload, headers) {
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
		if inBinary || slices.ContainsFunc(withUnescaped(payload, headers), names.Match) {
			ids = append(ids, id)
		}
		return nil
	})
	return ids, err
}

var escapeRun = regexp.MustCompile(`(?:\\(?:u[[:xdigit:]]{4}|["\\/bfnrt]))+|(?:%[[:xdigit:]]{2})+`)

// withUnescaped returns each text as it is, and with JSON's and URLs' escapes undone. They may be nested, as in JSON inside a JSON string.
func withUnescaped(texts ...[]byte) (all [][]byte) {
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
