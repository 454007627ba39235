// Package harness runs docmesh as separate processes on private servers, for the chaos run and the benchmark.
package harness

import (
	"bytes"
	"context"
	"errors"
	"net"
	"path/filepath"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/docmesh/docmesh/libs/localstack"
)

// Cluster is four private servers, clients that reach them directly, and any number of replicas.
// Its zero value is ready for Start. Start may fail halfway, so the caller closes the cluster in any case.
type Cluster struct {
	Servers *localstack.Stack
	SQL     *pgxpool.Pool
	Kafka   *kgo.Client

	config   localstack.Config
	cleanups []func() error
}

// Start starts the servers, in a folder within config.Dir.
func (c *Cluster) Start(ctx context.Context, config localstack.Config) (err error) {
	config.Attached = true
	c.config = config
	config.Dir = filepath.Join(config.Dir, "servers")
	if c.Servers, err = localstack.Open(config); err != nil {
		return err
	}
	c.Defer(func() error {
		// PostgreSQL has shared memory to give back.
		return errors.Join(c.Servers.Stop(localstack.Postgres), c.Servers.Kill(localstack.Servers...))
	})
	if err := c.Servers.Start(ctx, localstack.Servers...); err != nil {
		return err
	}
	return c.connect(ctx)
}

func (c *Cluster) connect(ctx context.Context) (err error) {
	if c.SQL, err = pgxpool.New(ctx, c.Servers.Endpoints().PostgresURL); err != nil {
		return err
	}
	// The broker may advertise a proxy.
	broker := c.Servers.Address(localstack.Kafka)
	c.Kafka, err = kgo.NewClient(kgo.SeedBrokers(broker), kgo.UnknownTopicRetries(-1), kgo.MetadataMinAge(250*time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 250 * time.Millisecond }), kgo.DisableClientMetrics(),
		kgo.Dialer(func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, broker)
		}))
	if err != nil {
		c.SQL.Close()
		return err
	}
	c.Defer(func() error {
		c.Kafka.Close()
		c.SQL.Close()
		return nil
	})
	return nil
}

// Migrate creates the tables, the topics and the bucket.
func (c *Cluster) Migrate(ctx context.Context) error {
	_, err := Output(c.Servers.Command(ctx, "migrate"))
	return err
}

// Replica prepares a set of services on the cluster's servers, and starts none. settings win over the servers' addresses.
func (c *Cluster) Replica(name string, settings ...string) (*localstack.Stack, error) {
	replica, err := localstack.Open(localstack.Config{
		Dir: filepath.Join(c.config.Dir, name), Binary: c.config.Binary, Attached: true,
		// A killed service leaves its temporary files behind.
		Settings: slices.Concat(c.Servers.Env(), []string{"TMPDIR=" + c.config.Dir}, settings),
	})
	if err == nil {
		c.Defer(func() error { return replica.Kill(localstack.Services...) })
	}
	return replica, err
}

// Upload puts objects into the bucket, by their keys.
func (c *Cluster) Upload(ctx context.Context, objects map[string][]byte) error {
	at := c.Servers.Endpoints()
	client := s3.New(s3.Options{
		BaseEndpoint: &at.S3Endpoint, Region: at.Region, UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(at.AccessKey, at.SecretKey, ""),
	})
	uploads, ctx := errgroup.WithContext(ctx)
	uploads.SetLimit(8)
	for key, content := range objects {
		uploads.Go(func() error {
			_, err := client.PutObject(ctx, &s3.PutObjectInput{Bucket: new("docmesh"), Key: &key, Body: bytes.NewReader(content)})
			return err
		})
	}
	return uploads.Wait()
}

// Defer adds to what Close does, which is done in reverse.
func (c *Cluster) Defer(cleanup func() error) { c.cleanups = append(c.cleanups, cleanup) }

// Close ends every process. Their folders stay.
func (c *Cluster) Close() (err error) {
	for _, cleanup := range slices.Backward(c.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}
