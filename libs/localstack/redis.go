package localstack

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/docmesh/docmesh/libs/localstack/install"
)

// Redis is only a cache: bounded, and never written to disk.
const redisConfig = `bind %s
port %d
requirepass %s
maxmemory 256mb
maxmemory-policy allkeys-lru
save ""
appendonly no
`

func (s *Stack) redis(ctx context.Context) (program, error) {
	dir, err := s.cache.Ensure(ctx, install.Redis)
	if err != nil {
		return program{}, err
	}
	config := fmt.Sprintf(redisConfig, loopback, s.port("redis"), s.state.Secrets.Redis) + s.tls(Redis).config
	return program{
		cmd:      s.serverCommand(Redis, filepath.Join(dir, "bin", "redis-server"), "redis.conf"),
		revision: config,
		prepare:  func() error { return s.writeServerFile(Redis, "redis.conf", config) },
		ready:    func(ctx context.Context) error { return answers(ctx, s.Address(Redis), "PING\r\n") },
	}, nil
}
