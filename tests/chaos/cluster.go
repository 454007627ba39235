package main

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/chaos/check"
	"github.com/docmesh/docmesh/tests/harness"
)

// cluster is four private servers, and two replicas of each stage that reach them through links.
// The feed and the checker reach the servers directly.
type cluster struct {
	harness.Cluster
	replicas []*localstack.Stack
	links    map[localstack.Name]*link
}

func (c *cluster) reader() check.Reader { return check.Reader{SQL: c.SQL, Kafka: c.Kafka} }

// start may fail halfway, so the caller closes the cluster in any case.
func (c *cluster) start(ctx context.Context, r *rig, dir string) error {
	if err := c.startServers(ctx, r.binary, dir); err != nil {
		return err
	}
	if err := c.Migrate(ctx); err != nil {
		return err
	}
	// Every object is in place before the first fault, since SeaweedFS promises nothing for an upload that it is killed in.
	if err := c.Upload(ctx, r.workload.Objects); err != nil {
		return err
	}
	var detours []string
	for server, link := range c.links {
		detours = append(detours, c.Servers.Address(server), link.address())
	}
	settings := r.environment()
	for _, setting := range c.Servers.Env() {
		settings = append(settings, strings.NewReplacer(detours...).Replace(setting))
	}
	for _, name := range []string{"replica-1", "replica-2"} {
		replica, err := c.Replica(name, settings...)
		if err != nil {
			return err
		}
		c.replicas = append(c.replicas, replica)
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
	c.Defer(func() error {
		for _, link := range c.links {
			link.close()
		}
		return nil
	})
	err = c.Start(ctx, localstack.Config{
		Dir: dir, Binary: binary, Settings: []string{partitionsSetting},
		KafkaAdvertised: kafka.address(), KafkaProperties: fmt.Sprintf("group.min.session.timeout.ms=%d\n", sessionTimeout.Milliseconds()),
	})
	if err != nil {
		return err
	}
	if err := kafka.open(kafka.address(), c.Servers.Address(localstack.Kafka)); err != nil {
		return err
	}
	store := newFlakyStore(c.Servers.Address(localstack.S3))
	c.Defer(func() error {
		store.Close()
		return nil
	})
	for server, target := range map[localstack.Name]string{
		localstack.Postgres: c.Servers.Address(localstack.Postgres),
		localstack.Redis:    c.Servers.Address(localstack.Redis),
		localstack.S3:       store.Listener.Addr().String(),
	} {
		link, err := newLink(target)
		if err != nil {
			return err
		}
		c.links[server] = link
	}
	return nil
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
