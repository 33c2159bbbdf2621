package ratelimit

import (
	"context"
	_ "embed"
	"encoding/binary"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

//go:embed window.lua
var windowSource string

var windowScript = redis.NewScript(windowSource)

// sharedLogs are one shard's logs of passed requests in Redis, one for each counter.
type sharedLogs struct {
	prefix   string
	replica  string
	sequence int64
}

// decide answers all the claims, or none.
func (s *sharedLogs) decide(client redis.UniversalClient, batch map[counter]*claim) error {
	claims := make([]*claim, 0, len(batch))
	keys := append(make([]string, 0, 1+len(batch)), s.prefix+"receipt:"+s.replica)
	packed := make([]byte, 0, 16*len(batch))
	for _, c := range batch {
		window := c.Window.Milliseconds()
		claims = append(claims, c)
		keys = append(keys, s.prefix+c.Route+":"+c.Caller+":"+strconv.Itoa(c.Limit)+"/"+strconv.FormatInt(window, 10))
		for _, number := range [...]int64{int64(c.wanted), int64(c.Limit), window, c.grain().Microseconds()} {
			packed = binary.LittleEndian.AppendUint32(packed, uint32(number))
		}
	}

	ctx, cancel := context.WithTimeout(context.Background(), redisTimeout)
	defer cancel()
	s.sequence++
	answers, err := windowScript.Run(ctx, client, keys, s.sequence, packed).Int64Slice()
	if err != nil {
		return fmt.Errorf("count requests: %w", err)
	}
	for i, c := range claims {
		c.decided, c.room, c.reset = true, int(answers[2*i]), time.Duration(answers[2*i+1])*time.Microsecond
	}
	return nil
}
