// Package live keeps the recent hourly and daily boards in Redis.
//
// A board is a sorted set of the products that may be listed, and a cursor that names the ledger
// version it shows. Scores are written whole, never added to, and every write compares the cursor
// first, so a lost reply, a frozen process or an old snapshot cannot make a board wrong. A board
// that is behind or half written is simply not read: the ledger answers instead.
package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Store is safe for concurrent use.
type Store struct {
	redis  redis.UniversalClient
	prefix string
}

// New returns the live boards whose keys start with prefix.
func New(client redis.UniversalClient, prefix string) *Store {
	// The hash tag puts all boards in one slot of a cluster.
	return &Store{client, prefix + "{live}:"}
}

// Recent returns the boards that are kept live at a time: the present one of each live period, and the one before.
func Recent(calendar ranking.Calendar, now time.Time) (boards []ranking.Timeframe) {
	for _, rule := range slices.Backward(ranking.Periods) {
		if rule.Live {
			present := rule.Period.At(calendar, now)
			boards = append(boards, present, present.Before(calendar))
		}
	}
	return boards
}

func boardName(board ranking.Timeframe) string {
	if board.Hour == 0 {
		return "day:" + board.Span.Last.String()
	}
	return "hour:" + time.Unix(int64(board.Hour), 0).UTC().Format("2006-01-02T15:04Z")
}

func (s *Store) keys(board ranking.Timeframe) []string {
	key := s.prefix + boardName(board)
	return []string{key, key + ":cursor"}
}

// IsReply reports whether err is one that Redis sent. Redis is then reachable, and the error may be about one board alone.
func IsReply(err error) bool {
	_, sent := errors.AsType[redis.Error](err)
	return sent
}

// cursorLua reads the cursor: "VERSION" for a whole board, anything with a slash for one that is
// not whole, and "" for none. A set of the wrong size has been evicted or edited.
const cursorLua = `
local stored = redis.call('HMGET', KEYS[2], 'cursor', 'size', 'written')
local cursor = stored[1] or ''
if cursor ~= '' and tonumber(stored[2]) ~= redis.call('ZCARD', KEYS[1]) then cursor = '0/damaged' end
`

var (
	topScript = redis.NewScript(cursorLua + `
local reply = redis.call('ZRANGE', KEYS[1], 0, ARGV[1], 'WITHSCORES')
reply[#reply + 1] = cursor
return reply`)

	ranksScript = redis.NewScript(cursorLua + `
local reply = {}
for i, member in ipairs(ARGV) do reply[i] = tostring((redis.call('ZRANK', KEYS[1], member) or -1) + 1) end
reply[#reply + 1] = cursor
return reply`)
)

// ErrNotReady means that a board is missing, or is being written.
var ErrNotReady = errors.New("the live board is not ready")

// read runs a script whose reply ends with the cursor. It returns ErrNotReady unless the board is whole.
func (s *Store) read(ctx context.Context, script *redis.Script, board ranking.Timeframe, args ...any) ([]string, ledger.Version, error) {
	reply, err := script.Run(ctx, s.redis, s.keys(board), args...).StringSlice()
	if err != nil {
		return nil, 0, fmt.Errorf("read live board: %w", err)
	}
	version, err := strconv.ParseInt(reply[len(reply)-1], 10, 64)
	if err != nil {
		return nil, 0, ErrNotReady
	}
	return reply[:len(reply)-1], ledger.Version(version), nil
}

// Top returns the first entries of a board, or all of them for a depth of 0, and the version that they show.
func (s *Store) Top(ctx context.Context, board ranking.Timeframe, depth int) ([]mirror.Entry, ledger.Version, error) {
	reply, version, err := s.read(ctx, topScript, board, depth-1)
	if err != nil {
		return nil, 0, err
	}
	entries := make([]mirror.Entry, 0, len(reply)/2)
	for ; len(reply) >= 2; reply = reply[2:] {
		product, id, ok := parseMember(reply[0])
		score, err := strconv.ParseFloat(reply[1], 64)
		// Past 2^53, which is 90 million points, a float no longer holds a score exactly.
		if err != nil || score <= -(1<<53) || !ok {
			return nil, 0, ErrNotReady
		}
		entries = append(entries, mirror.Entry{Product: product, ID: id, Value: ranking.Wide(-int64(score))})
	}
	return entries, version, nil
}

// Ranks returns each product's rank on a board, or 0, and the version that they show. It reads no entry's value.
func (s *Store) Ranks(ctx context.Context, board ranking.Timeframe, products []mirror.Entry) ([]int, ledger.Version, error) {
	members := make([]any, len(products))
	for i, p := range products {
		members[i] = member(p)
	}
	reply, version, err := s.read(ctx, ranksScript, board, members...)
	if err != nil {
		return nil, 0, err
	}
	ranks := make([]int, len(reply))
	for i, text := range reply {
		if ranks[i], err = strconv.Atoi(text); err != nil {
			return nil, 0, fmt.Errorf("read live rank: %w", err)
		}
	}
	return ranks, version, nil
}

// Drop removes a board. A projector fills a recent one again.
func (s *Store) Drop(ctx context.Context, board ranking.Timeframe) error {
	return s.redis.Unlink(ctx, s.keys(board)...).Err()
}
