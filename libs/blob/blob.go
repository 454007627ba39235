// Package blob reads and writes the files in the configured S3 bucket.
package blob

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"

	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/secure"
	"github.com/docmesh/docmesh/libs/telemetry"
)

// Config says where the bucket is. Credentials and region come from the AWS SDK's usual sources.
type Config struct {
	Endpoint         string        `yaml:"endpoint"          doc:"URL of an S3-compatible store; empty for AWS."`
	Bucket           string        `yaml:"bucket"            doc:"The bucket that storage keys name objects in."`
	VirtualHosted    bool          `yaml:"virtual_hosted"    doc:"Put the bucket in the endpoint's host name instead of the path, as some stores require."`
	InstanceMetadata bool          `yaml:"instance_metadata" doc:"Ask the EC2 instance metadata service for credentials when no other source has them."`
	StallTimeout     time.Duration `yaml:"stall_timeout"     min:"10ms" doc:"How long a download may go without a byte."`
	TLS              secure.TLS    `yaml:"tls"`
}

// DefaultConfig has no bucket.
func DefaultConfig() Config { return Config{StallTimeout: 30 * time.Second} }

// Bucket is safe for concurrent use.
type Bucket struct {
	config Config
	client *s3.Client
}

// Open prepares a client without contacting the store.
func Open(ctx context.Context, config Config) (*Bucket, error) {
	if config.Bucket == "" {
		return nil, errors.New("setting s3.bucket (DOCMESH_S3_BUCKET) is not set")
	}
	metadata := imds.ClientDisabled
	if config.InstanceMetadata {
		metadata = imds.ClientDefaultEnableState
	}
	shared, err := awsconfig.LoadDefaultConfig(ctx,
		awsconfig.WithEC2IMDSClientEnableState(metadata),
		awsconfig.WithDefaultRegion("us-east-1"),
		awsconfig.WithLogger(logging.Nop{}),
		// The stage runtime does the retrying, and docmesh checks its own hash.
		awsconfig.WithRetryer(func() aws.Retryer { return aws.NopRetryer{} }),
		awsconfig.WithRequestChecksumCalculation(aws.RequestChecksumCalculationWhenRequired),
		awsconfig.WithResponseChecksumValidation(aws.ResponseChecksumValidationWhenRequired),
		awsconfig.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(func(transport *http.Transport) {
			transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 256, 256
		})))
	if err != nil {
		return nil, fmt.Errorf("load the AWS settings: %w", err)
	}
	if shared, err = config.secured(shared); err != nil {
		return nil, err
	}
	client := s3.NewFromConfig(shared, func(options *s3.Options) {
		if config.Endpoint != "" {
			options.BaseEndpoint, options.UsePathStyle = &config.Endpoint, !config.VirtualHosted
		}
		if telemetry.Exporting() {
			options.HTTPClient = traced(options.HTTPClient)
		}
	})
	return &Bucket{config: config, client: client}, nil
}

// Content is what a download turned out to be.
type Content struct {
	SHA256 string
	Size   int64
}

// Download copies an object of at most maxBytes to sink.
func (b *Bucket) Download(ctx context.Context, key string, maxBytes int64, sink io.Writer) (Content, error) {
	ctx, end := telemetry.Step(ctx, telemetry.Download)
	defer end()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(b.config.StallTimeout, func() { cancel(fmt.Errorf("no byte for %s", b.config.StallTimeout)) })
	defer stall.Stop()

	object, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.config.Bucket, Key: &key})
	if errorCode(err) == "NoSuchKey" {
		return Content{}, fault.New(fault.NotFound, "bucket %s has no object %q: put the file there, then replay the task", b.config.Bucket, key)
	}
	if err != nil {
		return Content{}, fmt.Errorf("download %q: %w", key, cmp.Or(context.Cause(ctx), err))
	}
	defer object.Body.Close()

	hash := sha256.New()
	size := aws.ToInt64(object.ContentLength)
	if size <= maxBytes {
		progress := writerFunc(func(data []byte) (int, error) {
			stall.Reset(b.config.StallTimeout)
			return len(data), nil
		})
		// Most files are smaller than the usual buffer. One of no stated size gets a small buffer too.
		buffer := make([]byte, min(max(size, 4<<10), 32<<10))
		if size, err = io.CopyBuffer(io.MultiWriter(sink, hash, progress), io.LimitReader(object.Body, maxBytes+1), buffer); err != nil {
			return Content{}, fmt.Errorf("download %q: %w", key, cmp.Or(context.Cause(ctx), err))
		}
	}
	if size > maxBytes {
		return Content{}, fault.New(fault.TooLarge, "the file is larger than the limit of %d bytes: split it, or raise reader.limits.bytes", maxBytes)
	}
	return Content{SHA256: hex.EncodeToString(hash.Sum(nil)), Size: size}, nil
}

func errorCode(err error) string {
	if failure, ok := errors.AsType[smithy.APIError](err); ok {
		return failure.ErrorCode()
	}
	return ""
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }
