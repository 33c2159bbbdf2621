package live

import (
	"context"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// The reply ends with the scan's position and the board's cursor.
var scanScript = redis.NewScript(cursorLua + `
local page = redis.call('ZSCAN', KEYS[1], ARGV[1], 'COUNT', 2000)
local reply = page[2]
reply[#reply + 1] = page[1]
reply[#reply + 1] = cursor
return reply`)

// Scan visits a whole board in no order and in small steps, so Redis keeps answering others. It returns the version
// that the board had at the start. A product that changes after that may be visited twice, or not at all.
// The product of a member that no projector wrote is 0.
func (s *Store) Scan(ctx context.Context, board ranking.Timeframe, visit func(p cells.Product, id string, value float64)) (from ledger.Version, err error) {
	for position := "0"; ; {
		reply, version, err := s.read(ctx, scanScript, board, position)
		if err != nil {
			return 0, err
		}
		position = reply[len(reply)-1]
		if from == 0 {
			from = version
		}
		for ; len(reply) > 2; reply = reply[2:] {
			product, id, ok := parseMember(reply[0])
			score, err := strconv.ParseFloat(reply[1], 64)
			if err != nil || !ok {
				product, id = 0, reply[0]
			}
			visit(product, id, -score)
		}
		if position == "0" {
			return from, nil
		}
	}
}
