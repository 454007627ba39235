package cache

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/redis/go-redis/v9"
)

// Post replaces an author's note on a board, which then expires after ttl.
func (c *Cache) Post(ctx context.Context, board, author string, note []byte, ttl time.Duration) {
	c.try(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		pipe.HSet(ctx, c.config.Prefix+board, author, note)
		pipe.Expire(ctx, c.config.Prefix+board, ttl)
	})
}

// Notes returns each author's note, from the last of the boards that has one.
func (c *Cache) Notes(ctx context.Context, boards ...string) (map[string]string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	notes := map[string]string{}
	for _, board := range boards {
		posted, err := c.client.HGetAll(ctx, c.config.Prefix+board).Result()
		if err != nil {
			return nil, fmt.Errorf("read notes from Redis: %w", err)
		}
		maps.Copy(notes, posted)
	}
	return notes, nil
}
