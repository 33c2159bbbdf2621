package testenv

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// WithoutDeadlines makes a client ignore the deadlines of its commands, and returns it. It is for testing code
// that gives Redis only a moment before it falls back on something else, which a loaded machine would set off.
func WithoutDeadlines(rdb redis.UniversalClient) redis.UniversalClient {
	rdb.AddHook(RedisHook(func(next redis.ProcessHook) redis.ProcessHook {
		return func(ctx context.Context, cmd redis.Cmder) error { return next(context.WithoutCancel(ctx), cmd) }
	}))
	return rdb
}

// RedisHook is a go-redis hook that wraps single commands.
type RedisHook func(next redis.ProcessHook) redis.ProcessHook

// ProcessHook implements redis.Hook.
func (h RedisHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook { return h(next) }

// DialHook implements redis.Hook.
func (RedisHook) DialHook(next redis.DialHook) redis.DialHook { return next }

// ProcessPipelineHook implements redis.Hook.
func (RedisHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
