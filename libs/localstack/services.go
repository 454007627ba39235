package localstack

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Gateway is the one service with a port for clients.
const Gateway Name = "gateway"

// Services lists docmesh's services. Each runs as `docmesh serve <name>`, after `docmesh migrate`.
var Services = []Name{"fetcher", "classifier", "ocr", "writer", "retry-scheduler", "dlq-archiver", Gateway}

// Command prepares a docmesh command that talks to this stack.
func (s *Stack) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, s.config.Binary, args...)
	// The user's own AWS profile, endpoint or session token would clash with the stack's keys.
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "AWS_") })
	cmd.Env = slices.Concat(inherited, pairs(s.Defaults()), s.Env(), s.config.Settings)
	return cmd
}

func (s *Stack) service(name Name) (program, error) {
	checksum, err := fileChecksum(s.config.Binary)
	if err != nil {
		return program{}, err
	}
	cmd := s.Command(context.Background(), "serve", string(name)) // It outlives the call that starts it.
	admin := s.Address(name)
	if name == Gateway {
		admin = address(s.port("gateway/admin"))
		cmd.Env = append(cmd.Env, "DOCMESH_GATEWAY_LISTEN="+s.Address(Gateway))
	}
	cmd.Env = append(cmd.Env, "DOCMESH_ADMIN_LISTEN="+admin)

	settings := slices.DeleteFunc(cmd.Environ(), func(pair string) bool {
		isSetting := strings.HasPrefix(pair, "DOCMESH_") || strings.HasPrefix(pair, "OTEL_")
		return !isSetting || strings.HasPrefix(pair, "DOCMESH_URL=") // Only clients read the gateway's address.
	})
	slices.Sort(settings)
	return program{
		cmd:      cmd,
		revision: fmt.Sprintf("%x %q", checksum, settings),
		ready:    func(ctx context.Context) error { return serves(ctx, admin, "/readyz", "") },
	}, nil
}

// fileChecksum tells builds apart. The file's time cannot: go build touches a binary that is up to date.
func fileChecksum(path string) (uint32, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	hash := crc32.NewIEEE()
	_, err = io.Copy(hash, file)
	return hash.Sum32(), err
}
