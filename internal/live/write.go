package live

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// ErrBusy means that another process is writing the board, or got there first.
var ErrBusy = errors.New("another process is projecting the board")

// chunkSize keeps a script near 10 ms, and below the 8,000 values that Lua can unpack.
const chunkSize = 3500

// A half-written board is left to its writer for a second after each chunk, and then taken over.
var cursorScript = redis.NewScript(cursorLua + `
local now = redis.call('TIME')
local age = now[1] * 1000 + now[2] / 1000 - (tonumber(stored[3]) or 0)
return {cursor, (string.find(cursor, '/') and math.abs(age) < 1000) and 'busy' or ''}`)

// ARGV: the expected cursor, the next, whether to clear the set first, seconds to live, how many
// members to remove, those members, then scores and members to set.
var writeScript = redis.NewScript(cursorLua + `
if cursor ~= ARGV[1] then return 0 end
redis.call('HSET', KEYS[2], 'cursor', '0/failed') -- should a command below fail; also refused when out of memory
if ARGV[3] == '1' then redis.call('UNLINK', KEYS[1]) end
local removed = 5 + tonumber(ARGV[5])
if removed > 5 then redis.call('ZREM', KEYS[1], unpack(ARGV, 6, removed)) end
if #ARGV > removed then redis.call('ZADD', KEYS[1], unpack(ARGV, removed + 1)) end
local now = redis.call('TIME')
redis.call('HSET', KEYS[2], 'cursor', ARGV[2], 'size', redis.call('ZCARD', KEYS[1]), 'written', now[1] * 1000 + now[2] / 1000)
redis.call('EXPIRE', KEYS[1], ARGV[4])
redis.call('EXPIRE', KEYS[2], ARGV[4])
return 1`)

// cursor is a board's cursor as it was read.
type cursor struct {
	board ranking.Timeframe
	text  string
	busy  bool
}

func (s *Store) cursor(ctx context.Context, board ranking.Timeframe) (cursor, error) {
	reply, err := cursorScript.Run(ctx, s.redis, s.keys(board)).StringSlice()
	if err != nil {
		return cursor{}, fmt.Errorf("read cursor: %w", err)
	}
	return cursor{board, reply[0], reply[1] != ""}, nil
}

// version returns the version that a whole board shows, or 0. A half-written board is always written
// from scratch: its newer half may hold changes that a restore has since lost.
func (c cursor) version() ledger.Version {
	version, _ := strconv.ParseInt(c.text, 10, 64)
	return ledger.Version(version)
}

// write brings a board from one version, or from nothing if that is 0, to another.
// An entry without a value is removed.
func (s *Store) write(ctx context.Context, at cursor, from, to ledger.Version, entries []mirror.Entry) error {
	lifetime := 3 * 24 * time.Hour
	if at.board.Hour != 0 {
		lifetime = 3 * time.Hour
	}
	expected, writer := at.text, rand.Text()
	for first := true; first || len(entries) > 0; first = false {
		chunk := entries[:min(chunkSize, len(entries))]
		entries = entries[len(chunk):]
		next := strconv.FormatInt(int64(to), 10)
		if len(entries) > 0 {
			next = fmt.Sprintf("%s/%d", writer, len(entries))
		}

		args := append(make([]any, 0, 5+2*len(chunk)), expected, next, first && from == 0, int(lifetime.Seconds()), 0)
		for _, e := range chunk {
			if !e.Value.Positive() {
				args = append(args, member(e))
			}
		}
		args[4] = len(args) - 5
		for _, e := range chunk {
			if e.Value.Positive() {
				args = append(args, "-"+e.Value.String(), member(e))
			}
		}
		written, err := writeScript.Run(ctx, s.redis, s.keys(at.board), args...).Bool()
		if err != nil {
			return fmt.Errorf("write live board: %w", err)
		}
		if !written {
			return ErrBusy
		}
		expected = next
	}
	return nil
}
