package main

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/tests/chaos/check"
)

// fault is one thing that goes wrong, and is put right.
type fault struct {
	name string
	// stage must have work in flight when the fault strikes.
	stage localstack.Name
	// strike gets the replica that was seen with that work. It does not wait for the pipeline to catch up,
	// so one fault's aftermath runs into the next.
	strike func(ctx context.Context, s *storm, busy *localstack.Stack) error
}

// userOf names, for each server, a stage that cannot finish a message without calling it.
var userOf = map[localstack.Name]localstack.Name{
	localstack.Kafka: classifier, localstack.Postgres: writer, localstack.Redis: classifier, localstack.S3: fetcher,
}

func kill(stage localstack.Name) fault {
	return fault{"kill " + string(stage), stage, func(ctx context.Context, _ *storm, busy *localstack.Stack) error {
		return errors.Join(busy.Kill(stage), busy.Start(ctx, stage))
	}}
}

// killStalled kills a fetcher whose downloads hang. A plain kill meets messages that are milliseconds old,
// and so only by chance one that was unfinished during a commit.
func killStalled() fault {
	return fault{"kill stalled fetcher", fetcher, func(ctx context.Context, s *storm, busy *localstack.Stack) error {
		link := s.links[localstack.S3]
		if err := link.impair("timeout", noAnswer); err != nil {
			return err
		}
		health.Sleep(ctx, 6*commitInterval)
		return errors.Join(busy.Kill(fetcher), link.renew(), busy.Start(ctx, fetcher))
	}}
}

// freeze stops a replica until the other has had its partitions for a while, and then wakes it with its stale work.
func freeze(stage localstack.Name) fault {
	return fault{"freeze " + string(stage), stage, func(ctx context.Context, s *storm, busy *localstack.Stack) error {
		pid, running := busy.PID(stage)
		if !running {
			return errors.New("the replica has exited")
		}
		if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
			return err
		}
		health.Sleep(ctx, sessionTimeout)
		err := s.awaitMembers(ctx, stage, 1)
		health.Sleep(ctx, time.Second)
		return errors.Join(err, syscall.Kill(pid, syscall.SIGCONT))
	}}
}

// awaitMembers returns once a stage's group has shared its partitions among that many replicas.
func (c *cluster) awaitMembers(ctx context.Context, stage localstack.Name, replicas int) error {
	members := replicas
	if stage == ocr {
		members *= 2 // One for each lane.
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for name := check.Group(string(stage)); ctx.Err() == nil; health.Sleep(ctx, 200*time.Millisecond) {
		groups, err := kadm.NewClient(c.Kafka).DescribeGroups(ctx, name)
		if group := groups[name]; err == nil && group.State == "Stable" && len(group.Members) == members {
			return nil
		}
	}
	return fmt.Errorf("wait for the group of the %s to settle with %d members: %w", stage, members, ctx.Err())
}

// roll restarts both replicas in order, as a deployment does.
func roll(stage localstack.Name) fault {
	return fault{"roll " + string(stage), stage, func(ctx context.Context, s *storm, busy *localstack.Stack) error {
		other := s.replicas[0]
		if other == busy {
			other = s.replicas[1]
		}
		return errors.Join(busy.Stop(stage), busy.Start(ctx, stage), other.Stop(stage), other.Start(ctx, stage))
	}}
}

// restart stops or kills a server, as the seed decides.
func restart(server localstack.Name) fault {
	return fault{"restart " + string(server), userOf[server], func(ctx context.Context, s *storm, _ *localstack.Stack) error {
		end := s.Servers.Stop
		if s.random.IntN(2) == 0 {
			end = s.Servers.Kill
		}
		if err := end(server); err != nil {
			return err
		}
		health.Sleep(ctx, time.Second)
		return s.Servers.Start(ctx, server)
	}}
}

func flushRedis() fault {
	return fault{"flush redis", userOf[localstack.Redis], func(ctx context.Context, s *storm, _ *localstack.Stack) error {
		options, err := redis.ParseURL(s.Servers.Endpoints().RedisURL)
		if err != nil {
			return err
		}
		client := redis.NewClient(options)
		return errors.Join(client.FlushAll(ctx).Err(), client.Close())
	}}
}

const noAnswer = `{"timeout": 0}`

// cut loses a server's answers, so that a service cannot know what took effect, and then drops the connections.
func cut(server localstack.Name) fault { return impair("cut", server, "timeout", noAnswer) }

func slow(server localstack.Name) fault {
	return impair("slow", server, "latency", `{"latency": 300, "jitter": 250}`)
}

func impair(verb string, server localstack.Name, toxic, attributes string) fault {
	return fault{verb + " " + string(server), userOf[server], func(ctx context.Context, s *storm, _ *localstack.Stack) error {
		link := s.links[server]
		if err := link.impair(toxic, attributes); err != nil {
			return err
		}
		// Some are over before a probe times out, and some outlast a session.
		health.Sleep(ctx, time.Second+time.Duration(s.random.Int64N(int64(sessionTimeout))))
		return link.renew()
	}}
}
