package localstack

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/docmesh/docmesh/libs/localstack/install"
)

// Without these keys the filer and the volume server hand any object to anyone over HTTP.
const seaweedSecurity = `[jwt.signing]
key = "%[1]s-volume-write"
expires_after_seconds = 600
[jwt.signing.read]
key = "%[1]s-volume-read"
expires_after_seconds = 600
[jwt.filer_signing]
key = "%[1]s-filer-write"
expires_after_seconds = 600
[jwt.filer_signing.read]
key = "%[1]s-filer-read"
expires_after_seconds = 600
`

func (s *Stack) seaweedFS(ctx context.Context) (program, error) {
	dir, err := s.cache.Ensure(ctx, install.SeaweedFS)
	if err != nil {
		return program{}, err
	}
	port := func(flag, key string) string { return fmt.Sprintf("-%s=%d", flag, s.port(key)) }
	cmd := s.serverCommand(S3, filepath.Join(dir, "bin", "weed"), "-logtostderr", "server", "-s3", "-dir=data",
		"-ip="+loopback, "-ip.bind="+loopback, "-master.telemetry=false", "-s3.port.iceberg=0",
		"-filer.disableDirListing", "-volume.max=4096", "-master.volumeSizeLimitMB=256", "-volume.minFreeSpace=256MiB", "-volume.preStopSeconds=0",
		// Relative, because a socket's path may be no longer than 107 bytes.
		"-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock",
		port("s3.port", "s3"), port("s3.port.grpc", "s3/grpc"),
		port("master.port", "s3/master"), port("master.port.grpc", "s3/master-grpc"),
		port("volume.port", "s3/volume"), port("volume.port.grpc", "s3/volume-grpc"),
		port("filer.port", "s3/filer"), port("filer.port.grpc", "s3/filer-grpc"))
	cmd.Args = append(cmd.Args, s.tls(S3).args...)
	cmd.Env = append(cmd.Env, "AWS_ACCESS_KEY_ID="+s.state.Secrets.AccessKey, "AWS_SECRET_ACCESS_KEY="+s.state.Secrets.SecretKey,
		"WEED_MASTER_VOLUME_GROWTH_COPY_1=2") // Volumes for each new bucket; tests make many buckets.
	security := fmt.Sprintf(seaweedSecurity, s.state.Secrets.S3Signing)
	return program{
		cmd:      cmd,
		revision: security,
		prepare: func() error {
			if err := os.MkdirAll(s.path(string(S3), "data"), 0o700); err != nil {
				return err
			}
			return s.writeServerFile(S3, "security.toml", security)
		},
		ready: func(ctx context.Context) error {
			// The S3 port answers before the master knows of a volume server to store on.
			if err := serves(ctx, address(s.port("s3/master")), "/dir/status", address(s.port("s3/volume"))); err != nil {
				return err
			}
			return serves(ctx, s.Address(S3), "/healthz", "")
		},
	}, nil
}
