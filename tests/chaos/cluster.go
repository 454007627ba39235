package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/chaos/check"
)

// cluster is four private servers, and two replicas of each stage that reach them through links.
// The feed and the checker reach the servers directly.
type cluster struct {
	check.Reader
	servers  *localstack.Stack
	replicas []*localstack.Stack
	links    map[localstack.Name]*link
	// cleanups run in reverse.
	cleanups []func() error
}

// start may fail halfway, so the caller closes the cluster in any case.
func (c *cluster) start(ctx context.Context, r *rig, dir string) error {
	if err := c.startServers(ctx, r.binary, filepath.Join(dir, "servers")); err != nil {
		return err
	}
	if _, err := output(c.servers.Command(ctx, "migrate")); err != nil {
		return err
	}
	if err := c.upload(ctx, r.workload.Objects); err != nil {
		return err
	}
	var detours []string
	for server, link := range c.links {
		detours = append(detours, c.servers.Address(server), link.address())
	}
	// A killed service leaves its temporary files behind.
	settings := append(r.environment(), "TMPDIR="+dir)
	for _, setting := range c.servers.Env() {
		settings = append(settings, strings.NewReplacer(detours...).Replace(setting))
	}
	for _, name := range []string{"replica-1", "replica-2"} {
		replica, err := localstack.Open(localstack.Config{Dir: filepath.Join(dir, name), Binary: r.binary, Settings: settings, Attached: true})
		if err != nil {
			return err
		}
		c.replicas = append(c.replicas, replica)
		c.cleanups = append(c.cleanups, func() error { return replica.Kill(stages...) })
		if err := replica.Start(ctx, stages...); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) startServers(ctx context.Context, binary, dir string) error {
	// Kafka must advertise its link, so that one comes first and learns afterwards where it leads.
	kafka, err := newLink("")
	if err != nil {
		return err
	}
	c.links = map[localstack.Name]*link{localstack.Kafka: kafka}
	c.cleanups = append(c.cleanups, func() error {
		for _, link := range c.links {
			link.close()
		}
		return nil
	})
	c.servers, err = localstack.Open(localstack.Config{
		Dir: dir, Binary: binary, Settings: []string{partitionsSetting}, Attached: true,
		KafkaAdvertised: kafka.address(), KafkaProperties: fmt.Sprintf("group.min.session.timeout.ms=%d\n", sessionTimeout.Milliseconds()),
	})
	if err != nil {
		return err
	}
	c.cleanups = append(c.cleanups, func() error {
		// PostgreSQL has shared memory to give back.
		return errors.Join(c.servers.Stop(localstack.Postgres), c.servers.Kill(localstack.Servers...))
	})
	if err := c.servers.Start(ctx, localstack.Servers...); err != nil {
		return err
	}
	if err := kafka.open(kafka.address(), c.servers.Address(localstack.Kafka)); err != nil {
		return err
	}
	store := newFlakyStore(c.servers.Address(localstack.S3))
	c.cleanups = append(c.cleanups, func() error {
		store.Close()
		return nil
	})
	for server, target := range map[localstack.Name]string{
		localstack.Postgres: c.servers.Address(localstack.Postgres),
		localstack.Redis:    c.servers.Address(localstack.Redis),
		localstack.S3:       store.Listener.Addr().String(),
	} {
		link, err := newLink(target)
		if err != nil {
			return err
		}
		c.links[server] = link
	}
	return c.connect(ctx)
}

func (c *cluster) connect(ctx context.Context) (err error) {
	if c.SQL, err = pgxpool.New(ctx, c.servers.Endpoints().PostgresURL); err != nil {
		return err
	}
	broker := c.servers.Address(localstack.Kafka)
	c.Kafka, err = kgo.NewClient(kgo.SeedBrokers(broker), kgo.UnknownTopicRetries(-1), kgo.MetadataMinAge(250*time.Millisecond),
		kgo.RetryBackoffFn(func(int) time.Duration { return 250 * time.Millisecond }), kgo.DisableClientMetrics(),
		kgo.Dialer(func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, broker)
		}))
	if err != nil {
		c.SQL.Close()
		return err
	}
	c.cleanups = append(c.cleanups, func() error {
		c.Kafka.Close()
		c.SQL.Close()
		return nil
	})
	return nil
}

// upload puts every object in place before the first fault, since SeaweedFS promises nothing for an upload that it is killed in.
func (c *cluster) upload(ctx context.Context, objects map[string][]byte) error {
	at := c.servers.Endpoints()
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

func (c *cluster) close() (err error) {
	for _, cleanup := range slices.Backward(c.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}

// checkAlive fails if a service has ended by itself. No fault here gives it a reason to.
func (c *cluster) checkAlive() error {
	for i, replica := range c.replicas {
		for _, stage := range stages {
			if _, running := replica.PID(stage); !running {
				return fmt.Errorf("replica %d of the %s has exited: see its log", i+1, stage)
			}
		}
	}
	return nil
}

// inFlight asks a replica how many messages it has polled and not finished. One that does not answer has none.
func inFlight(ctx context.Context, replica *localstack.Stack, stage localstack.Name) int {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+replica.Address(stage)+"/metrics", nil)
	if err != nil {
		return 0
	}
	request.Header.Set("Accept-Encoding", "identity")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	var count int
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if value, found := strings.CutPrefix(lines.Text(), `docmesh_messages_in_flight{stage="`+string(stage)+`"} `); found {
			count, _ = strconv.Atoi(value) // A gauge that is no number shows no work.
		}
	}
	return count
}
