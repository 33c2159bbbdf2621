package ratelimit

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"
)

// clusterShards is how many hash tags the buckets are spread over on Redis
// Cluster. A batch costs one script for each shard that it touches.
const clusterShards = 16

//go:embed window.lua
var windowSource string

var windowScript = redis.NewScript(windowSource)

// sharedLogs keeps each bucket's log of passed requests in Redis.
type sharedLogs struct {
	client   redis.UniversalClient
	shards   []string // key prefixes, each with its hash tag
	replica  string
	sequence int64
}

func newSharedLogs(client redis.UniversalClient, prefix string) *sharedLogs {
	shards := make([]string, 1)
	if _, ok := client.(*redis.ClusterClient); ok {
		shards = make([]string, clusterShards)
	}
	for i := range shards {
		shards[i] = fmt.Sprintf("%slimit:{limit%d}:", prefix, i)
	}
	return &sharedLogs{client: client, shards: shards, replica: rand.Text()}
}

// decide answers the claims. After an error, some of them are left undecided.
func (s *sharedLogs) decide(ctx context.Context, claims map[counter]*claim) error {
	s.sequence++
	byShard := make([][]*claim, len(s.shards))
	for _, c := range claims {
		shard := int(crc32.ChecksumIEEE([]byte(c.Caller)) % uint32(len(s.shards)))
		byShard[shard] = append(byShard[shard], c)
	}
	if len(s.shards) == 1 {
		return s.decideShard(ctx, s.shards[0], byShard[0])
	}
	var group errgroup.Group
	for i, claims := range byShard {
		if len(claims) > 0 {
			group.Go(func() error { return s.decideShard(ctx, s.shards[i], claims) })
		}
	}
	return group.Wait()
}

func (s *sharedLogs) decideShard(ctx context.Context, shard string, claims []*claim) error {
	keys := append(make([]string, 0, 1+len(claims)), shard+"receipt:"+s.replica)
	asked := make([]byte, 0, 16*len(claims))
	var name []byte
	for _, c := range claims {
		window := c.Window.Milliseconds()
		name = append(append(append(append(name[:0], shard...), c.Route...), ':'), c.Caller...)
		name = strconv.AppendInt(append(name, ':'), int64(c.Limit), 10)
		name = strconv.AppendInt(append(name, '/'), window, 10)
		keys = append(keys, string(name))
		for _, number := range [...]int64{int64(c.wanted), int64(c.Limit), window, c.grain().Microseconds()} {
			asked = binary.LittleEndian.AppendUint32(asked, uint32(number))
		}
	}
	answers, err := windowScript.Run(ctx, s.client, keys, s.sequence, asked).Int64Slice()
	if err != nil {
		return fmt.Errorf("count requests: %w", err)
	}
	for i, c := range claims {
		c.decided, c.room, c.reset = true, int(answers[2*i]), time.Duration(answers[2*i+1])*time.Microsecond
	}
	return nil
}

// writable reports whether every shard takes writes. PING would also succeed
// on a server that is read-only or out of memory.
func (s *sharedLogs) writable(ctx context.Context) error {
	_, err := s.client.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for _, shard := range s.shards {
			pipe.Set(ctx, shard+"probe", "", time.Second)
		}
		return nil
	})
	return err
}
