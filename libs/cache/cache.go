// Package cache keeps small files, recognised pages and start counts in Redis.
// Losing any of it costs time and nothing else, so no operation returns an error.
package cache

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
	"github.com/rs/zerolog"

	"github.com/docmesh/docmesh/libs/coalesce"
	"github.com/docmesh/docmesh/libs/secure"
)

// Config says where Redis is and bounds what docmesh keeps there.
type Config struct {
	URL       string        `yaml:"url"        secret:"true" doc:"Connection URL: redis://, or rediss:// for TLS."`
	Prefix    string        `yaml:"prefix"     doc:"Put before every key."`
	Timeout   time.Duration `yaml:"timeout"    min:"1ms" doc:"How long a call may take before docmesh does without the cache."`
	Files     int           `yaml:"files"      min:"0"   doc:"Slots for files between the fetcher and the classifier. Small files share one."`
	FileBytes int           `yaml:"file_bytes" min:"0"   doc:"Bytes in a slot, and so the largest file kept."`
	FileTTL   time.Duration `yaml:"file_ttl"   min:"1s"  doc:"Longest time that a file is kept."`
	Pages     int           `yaml:"pages"      min:"0"   doc:"Most recognised pages kept."`
	PageTTL   time.Duration `yaml:"page_ttl"   min:"1s"  doc:"How long a recognised page is kept."`
	TLS       secure.TLS    `yaml:"tls"`
}

// DefaultConfig keeps at most 256 MB of files, and pages of a few kilobytes each.
func DefaultConfig() Config {
	return Config{
		Prefix: "docmesh:", Timeout: time.Second,
		Files: 1024, FileBytes: 256 << 10, FileTTL: 5 * time.Minute,
		Pages: 32768, PageTTL: 24 * time.Hour,
	}
}

const (
	maxPageBytes = 32 << 10
	// restTime is how long Redis is left alone after a failure, so that its absence slows nothing.
	restTime     = 2 * time.Second
	reminderTime = time.Minute
	countTTL     = 24 * time.Hour
)

// Cache is safe for concurrent use.
type Cache struct {
	Files *FileShelf
	Pages *Shelf

	config  Config
	client  *redis.Client
	log     zerolog.Logger
	metrics metrics
	trips   coalesce.Group[commands, struct{}]
	// failedAt and loggedAt are Unix nanoseconds.
	failedAt, loggedAt atomic.Int64
}

// Open prepares a client without contacting the server.
func Open(config Config, log zerolog.Logger) (*Cache, error) {
	if config.URL == "" {
		return nil, errors.New("setting redis.url (DOCMESH_REDIS_URL) is not set")
	}
	options, err := redis.ParseURL(config.URL)
	if err != nil || secure.SpillsPassword(config.URL) {
		// The parser's own error can quote the password.
		return nil, errors.New("setting redis.url (DOCMESH_REDIS_URL) is not valid: want redis://:password@host:port/0, with any @ / ? # or % in the password percent-encoded")
	}
	encryption, err := config.TLS.Client("redis")
	if err != nil {
		return nil, err
	}
	if encryption != nil {
		encryption.ServerName, _, _ = net.SplitHostPort(options.Addr) // A socket's path has no name, and fails the handshake.
		options.TLSConfig = encryption
	}
	silenceClient()
	options.ContextTimeoutEnabled, options.DisableIdentity = true, true
	options.MaxRetries, options.DialerRetries = -1, 1
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	cache := &Cache{config: config, client: redis.NewClient(options), log: log, metrics: newMetrics()}
	cache.Files = &FileShelf{cache: cache, slots: config.Files, MaxBytes: config.FileBytes, ttl: config.FileTTL}
	cache.Pages = &Shelf{cache: cache, kind: KindPage, slots: config.Pages, MaxBytes: maxPageBytes, ttl: config.PageTTL}
	cache.trips.Flush = cache.send
	return cache, nil
}

// silenceClient stops go-redis from writing plain text to standard error at every failed dial.
var silenceClient = sync.OnceFunc(logging.Disable)

// Close ends every connection.
func (c *Cache) Close() { _ = c.client.Close() }

// Probe checks that Redis answers.
func (c *Cache) Probe(ctx context.Context) error {
	if err := c.client.Ping(ctx).Err(); err != nil {
		return fmt.Errorf("ping Redis: %w", err)
	}
	return nil
}

// commands adds to a round trip.
type commands func(context.Context, redis.Pipeliner)

// try makes one round trip, or joins one, unless Redis failed a moment ago.
func (c *Cache) try(ctx context.Context, queue commands) {
	if time.Now().UnixNano()-c.failedAt.Load() < int64(restTime) {
		return
	}
	// A count must be put right even for work that was cancelled.
	c.trips.Do(context.WithoutCancel(ctx), queue)
}

// send leaves the answers in the commands.
func (c *Cache) send(ctx context.Context, callers []commands) []struct{} {
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	pipe := c.client.Pipeline()
	for _, queue := range callers {
		queue(ctx, pipe)
	}
	if _, err := pipe.Exec(ctx); err != nil && !errors.Is(err, redis.Nil) {
		now := time.Now().UnixNano()
		c.failedAt.Store(now)
		c.metrics.errors.Inc()
		if last := c.loggedAt.Load(); now-last > int64(reminderTime) && c.loggedAt.CompareAndSwap(last, now) {
			c.log.Warn().Err(err).Msg("working without Redis")
		}
	}
	return nil
}

// Add changes counters by delta and returns their new values, which are 0 without Redis.
func (c *Cache) Add(ctx context.Context, delta int64, names ...string) []int64 {
	replies := make([]*redis.IntCmd, 0, len(names))
	c.try(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		for _, name := range names {
			replies = append(replies, pipe.IncrBy(ctx, c.config.Prefix+name, delta))
			pipe.Expire(ctx, c.config.Prefix+name, countTTL)
		}
	})
	counts := make([]int64, len(names))
	for i, reply := range replies {
		counts[i] = reply.Val()
	}
	return counts
}

// Clear removes counters.
func (c *Cache) Clear(ctx context.Context, names ...string) {
	c.try(ctx, func(ctx context.Context, pipe redis.Pipeliner) {
		for _, name := range names {
			pipe.Del(ctx, c.config.Prefix+name)
		}
	})
}

// Shelf holds values in a fixed number of slots, so that it is bounded whatever Redis's own settings.
// A value stays until it expires or another key that hashes to its slot is put.
// A key is a file's hash, or starts with it and a slash.
type Shelf struct {
	// MaxBytes is the size of the largest value that is kept.
	MaxBytes int

	cache *Cache
	kind  Kind
	slots int
	ttl   time.Duration
}

// slot returns the Redis key for key, and the label that tells key from others in that slot.
func (s *Shelf) slot(key string) (string, []byte) {
	label := sha256.Sum256([]byte(key))
	number := int(binary.BigEndian.Uint32(label[:])) % s.slots
	owner, _, _ := strings.Cut(key, "/")
	return s.slotName(number), append(ownerMark(owner), label[:]...)
}

func (s *Shelf) slotName(number int) string {
	return s.cache.config.Prefix + string(s.kind) + ":" + strconv.Itoa(number)
}

// Put keeps value, if it is small enough.
func (s *Shelf) Put(ctx context.Context, key string, value []byte) {
	if s.slots == 0 || len(value) > s.MaxBytes {
		return
	}
	slot, label := s.slot(key)
	s.cache.try(ctx, func(ctx context.Context, pipe redis.Pipeliner) { pipe.Set(ctx, slot, append(label, value...), s.ttl) })
}

// Get returns the value last put for key, if it is still there.
func (s *Shelf) Get(ctx context.Context, key string) (value []byte, found bool) {
	if s.slots == 0 {
		return nil, false
	}
	slot, label := s.slot(key)
	reply := &redis.StringCmd{}
	s.cache.try(ctx, func(ctx context.Context, pipe redis.Pipeliner) { reply = pipe.Get(ctx, slot) })
	stored, _ := reply.Bytes() // An error leaves it empty, which is a miss.
	value, found = bytes.CutPrefix(stored, label)
	s.cache.CountLookup(s.kind, found)
	return value, found
}
