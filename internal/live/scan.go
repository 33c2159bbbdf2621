package live

import (
	"context"
	"encoding/binary"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// The reply ends with the scan's position and the version up to which the board has everything.
var scanScript = redis.NewScript(cursorLua + `
local page = redis.call('ZSCAN', KEYS[1], ARGV[1], 'COUNT', 2000)
local reply = page[2]
reply[#reply + 1] = page[1]
reply[#reply + 1] = string.match(cursor, '^[1-9]%d*') or ''
return reply`)

// Scan visits a whole board in no order and in small steps, so Redis keeps answering others. It returns the version
// that the board had at the start. A product that changes after that may be visited twice, or not at all.
// The product of a member that no projector wrote is 0.
func (s *Store) Scan(ctx context.Context, board ranking.Timeframe, visit func(p cells.Product, id string, value float64)) (from ledger.Version, err error) {
	for position := "0"; from == 0 || position != "0"; {
		reply, version, err := s.read(ctx, scanScript, board, position)
		if err != nil {
			return 0, err
		}
		if position = reply[len(reply)-1]; from == 0 {
			from = version
		}
		for ; len(reply) > 2; reply = reply[2:] {
			name := reply[0]
			score, err := strconv.ParseFloat(reply[1], 64)
			if err != nil || len(name) < 6 || int(name[0]) != len(name)-5 {
				visit(0, name, -score)
			} else {
				visit(cells.Product(binary.BigEndian.Uint32([]byte(name[len(name)-4:]))), name[1:len(name)-4], -score)
			}
		}
	}
	return from, nil
}
