package cache

import (
	"context"
	"hash/crc32"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// FileShelf holds files by their hashes in a fixed number of slots of MaxBytes each, so that it is bounded
// whatever Redis's own settings. Small files share a slot: in a burst the fetcher runs thousands of them ahead.
type FileShelf struct {
	// MaxBytes is the size of the largest file that is kept.
	MaxBytes int

	cache *Cache
	slots int
	ttl   time.Duration
}

// putFile empties a slot that would overflow. A slot expires as a whole, when its first file would.
// Each file counts for 200 bytes more, which Redis needs for its name and its place.
const putFile = `
local size = #ARGV[2] + 200
if redis.call('HINCRBY', KEYS[1], '', size) > tonumber(ARGV[3]) then
	redis.call('DEL', KEYS[1])
	redis.call('HSET', KEYS[1], '', size)
end
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
if redis.call('PTTL', KEYS[1]) < 0 then redis.call('PEXPIRE', KEYS[1], ARGV[4]) end
return 1`

func (s *FileShelf) slot(hash string) string {
	return s.cache.config.Prefix + "files:" + strconv.Itoa(int(crc32.ChecksumIEEE([]byte(hash)))%s.slots)
}

// Put keeps content, if it is small enough.
func (s *FileShelf) Put(ctx context.Context, hash string, content []byte) {
	if s.slots == 0 || len(content) > s.MaxBytes {
		return
	}
	s.cache.try(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		pipe.Eval(ctx, putFile, []string{s.slot(hash)}, hash, content, s.MaxBytes, s.ttl.Milliseconds())
	})
}

// Get returns the content last put for hash, if it is still there.
func (s *FileShelf) Get(ctx context.Context, hash string) (content []byte, found bool) {
	if s.slots == 0 {
		return nil, false
	}
	reply := &redis.StringCmd{}
	s.cache.try(ctx, func(ctx context.Context, pipe redis.Pipeliner) { reply = pipe.HGet(ctx, s.slot(hash), hash) })
	content, _ = reply.Bytes() // An error leaves it empty, which is a miss.
	s.CountLookup(KindFile, len(content) > 0)
	return content, len(content) > 0
}

func (s *FileShelf) forget(ctx context.Context, hashes []string) error {
	if s.slots == 0 {
		return nil
	}
	pipe := s.cache.client.Pipeline()
	for _, hash := range hashes {
		pipe.HDel(ctx, s.slot(hash), hash)
	}
	_, err := pipe.Exec(ctx)
	return err
}
