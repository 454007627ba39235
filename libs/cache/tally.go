package cache

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// Tally is a set of named counts that many processes add to.
type Tally map[string]int64

// AddTally adds counts to the tally with that name, which then expires after ttl.
func (c *Cache) AddTally(ctx context.Context, name string, counts Tally, ttl time.Duration) {
	c.try(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		for field, count := range counts {
			pipe.HIncrBy(ctx, c.config.Prefix+name, field, count)
		}
		pipe.Expire(ctx, c.config.Prefix+name, ttl)
	})
}

// Tallies returns a tally for each name. It reports a failure, which would otherwise pass for counts of zero.
func (c *Cache) Tallies(ctx context.Context, names []string) ([]Tally, error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	pipe := c.client.Pipeline()
	replies := make([]*redis.MapStringStringCmd, len(names))
	for i, name := range names {
		replies[i] = pipe.HGetAll(ctx, c.config.Prefix+name)
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, fmt.Errorf("read counts from Redis: %w", err)
	}
	tallies := make([]Tally, len(names))
	for i, reply := range replies {
		tallies[i] = make(Tally, len(reply.Val()))
		for field, text := range reply.Val() {
			count, err := strconv.ParseInt(text, 10, 64)
			if err != nil {
				return nil, fmt.Errorf("read counts from Redis: %w", err)
			}
			tallies[i][field] = count
		}
	}
	return tallies, nil
}
