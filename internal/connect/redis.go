package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/redis/go-redis/v9"
)

// Redis are the settings for Redis.
type Redis struct {
	URL  string `name:"url" env:"URL" default:"redis://localhost:6379" help:"Redis, as redis://user:password@host:6379/0, or rediss:// for TLS. Add further Sentinels or cluster nodes with ?addr=host:port, and Sentinel's master with master_name=NAME."`
	Mode string `name:"mode" env:"MODE" enum:"standalone,sentinel,cluster" default:"standalone" help:"How Redis is deployed: standalone, sentinel or cluster."`
	TLS  `embed:""`
}

func init() { redis.SetLogger(redisLog{}) }

// redisLog keeps go-redis from printing a line for every failed dial; callers report their own failures.
type redisLog struct{}

func (redisLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}

// Client returns a client that honours context deadlines.
func (r Redis) Client() (redis.UniversalClient, error) {
	secure, err := r.config()
	if err != nil {
		return nil, err
	}
	switch r.Mode {
	case "cluster":
		options, err := redis.ParseClusterURL(r.URL)
		if err != nil {
			return nil, errRedisURL
		}
		options.ContextTimeoutEnabled, options.TLSConfig = true, cmp.Or(secure, options.TLSConfig)
		return redis.NewClusterClient(options), nil
	case "sentinel":
		options, err := redis.ParseFailoverURL(r.URL)
		if err != nil {
			return nil, errRedisURL
		}
		options.ContextTimeoutEnabled, options.TLSConfig = true, cmp.Or(secure, options.TLSConfig)
		return redis.NewFailoverClient(options), nil
	default:
		options, err := redis.ParseURL(r.URL)
		if err != nil {
			return nil, errRedisURL
		}
		options.ContextTimeoutEnabled, options.TLSConfig = true, cmp.Or(secure, options.TLSConfig)
		return redis.NewClient(options), nil
	}
}

// errRedisURL stands in for the parser's errors, which quote parts of the URL. An unescaped
// character can move the password into any of them.
var errRedisURL = errors.New("the Redis URL is not valid; it looks like redis://user:password@host:6379/0, with special characters percent-encoded and only go-redis's options after a ?")
