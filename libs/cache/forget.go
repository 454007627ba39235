package cache

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"
)

// ownerBytes is the length of the mark that starts a label and tells which file the value came from.
const ownerBytes = 8

func ownerMark(hash string) []byte {
	sum := sha256.Sum256([]byte(hash))
	return sum[:ownerBytes]
}

// Forget drops the files with these hashes, and the pages recognised in them.
// Unlike other calls it reports a failure, since what it leaves behind stays until it expires.
func (c *Cache) Forget(ctx context.Context, hashes ...string) error {
	if len(hashes) == 0 {
		return nil
	}
	marks := make(map[string]bool, len(hashes))
	for _, hash := range hashes {
		marks[string(ownerMark(hash))] = true
	}
	return errors.Join(c.Files.forget(ctx, hashes), c.Pages.forget(ctx, marks))
}

// forget looks into every slot, since nothing records which scans of a file were recognised.
func (s *Shelf) forget(ctx context.Context, marks map[string]bool) error {
	const slotsPerTrip = 2048
	slots := make([]string, s.slots)
	for number := range slots {
		slots[number] = s.slotName(number)
	}
	for some := range slices.Chunk(slots, slotsPerTrip) {
		starts := make([]*redis.StringCmd, len(some))
		pipe := s.cache.client.Pipeline()
		for i, slot := range some {
			starts[i] = pipe.GetRange(ctx, slot, 0, ownerBytes-1)
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return err
		}
		for i, start := range starts {
			if marks[start.Val()] {
				pipe.Del(ctx, some[i])
			}
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
