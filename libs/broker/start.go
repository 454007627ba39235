package broker

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
)

// Start says where the fetcher begins in a partition for which its group has no commit. By default that is the beginning.
type Start struct {
	Time  string `yaml:"time"  doc:"Where its group has no commit, the fetcher starts at the first task of this time or later, such as 2024-05-17T09:00:00+08:00."`
	Group string `yaml:"group" doc:"Or it starts at the commits of this group. With neither, it starts at the beginning."`
}

// ErrNoCommits means that the group to start from has never read the topic, and so is probably misspelt.
var ErrNoCommits = errors.New("that group has no commit")

// instant reads RFC 3339, and what date(1) and psql print for it.
func (s Start) instant() (instant time.Time, err error) {
	for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
		if instant, err = time.Parse("2006-01-02T15:04:05"+zone, strings.Replace(s.Time, " ", "T", 1)); err == nil {
			break
		}
	}
	return instant, err
}

func (s Start) validate(own string) error {
	switch _, err := s.instant(); {
	case s.Time != "" && s.Group != "":
		return errors.New("settings kafka.start.time and kafka.start.group exclude each other: set one")
	case s.Time != "" && err != nil:
		return fmt.Errorf("setting kafka.start.time (DOCMESH_KAFKA_START_TIME) is %q: want a time with its zone, such as 2024-05-17T09:00:00+08:00", s.Time)
	case s.Group == own:
		return errors.New("setting kafka.start.group (DOCMESH_KAFKA_START_GROUP) names the fetcher's own group: want the group that it takes over from")
	}
	return nil
}

// CommitStart commits the configured start where the fetcher's group has no commit, and returns what it committed.
// Every replica calls it, until it succeeds, before it joins. Kafka takes commits from outside a group only while
// the group is empty, so a replica that comes late cannot move those at work.
func (c *Client) CommitStart(ctx context.Context) (map[Partition]int64, error) {
	if c.config.Start == (Start{}) {
		return nil, nil
	}
	fetcher := c.config.Route().Fetcher
	positions, err := c.Positions(ctx, fetcher)
	if err != nil {
		return nil, err
	}
	begun := hasCommits(positions)
	maps.DeleteFunc(positions, func(_ Partition, position Position) bool { return position.Committed >= 0 })
	if len(positions) == 0 {
		return nil, nil
	}
	starts, err := c.starts(ctx, positions, begun)
	if err != nil {
		return nil, err
	}
	err = c.asOnlooker(fetcher.Group, func(onlooker *kafka.Consumer) error {
		committed, err := onlooker.CommitOffsets(places(starts))
		return firstError(err, committed)
	})
	if failure, _ := errors.AsType[kafka.Error](err); failure.Code() == kafka.ErrUnknownMemberID {
		// The group has members. If it has commits too, they have begun every partition.
		if positions, err = c.Positions(ctx, fetcher); err != nil || hasCommits(positions) {
			return nil, err
		}
		return nil, fmt.Errorf("group %s has members but no commit: stop the fetchers that lack the setting kafka.start", fetcher.Group)
	}
	if err != nil {
		return nil, fmt.Errorf("commit the start of %s: %w", fetcher.Group, err)
	}
	return starts, nil
}

func hasCommits(positions map[Partition]Position) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(positions)), func(p Position) bool { return p.Committed >= 0 })
}

func places(offsets map[Partition]int64) (places []kafka.TopicPartition) {
	for partition, offset := range offsets {
		places = append(places, partition.at(offset))
	}
	return places
}

// starts returns the offset to begin at in each of the partitions.
func (c *Client) starts(ctx context.Context, partitions map[Partition]Position, begun bool) (map[Partition]int64, error) {
	start, starts := c.config.Start, map[Partition]int64{}
	if start.Group != "" {
		theirs, err := c.Positions(ctx, Subscription{Group: start.Group, Topics: []string{c.config.Topics.Task}})
		if err != nil {
			return nil, err
		}
		// Once the fetcher has taken over, the other group may be long gone.
		if !begun && !hasCommits(theirs) {
			return nil, fmt.Errorf("setting kafka.start.group (DOCMESH_KAFKA_START_GROUP) is %q: %w in topic %s", start.Group, ErrNoCommits, c.config.Topics.Task)
		}
		for partition := range partitions {
			starts[partition] = theirs[partition].Next
		}
		return starts, nil
	}

	from, err := start.instant()
	if err != nil {
		return nil, err
	}
	if time.Until(from) > 0 {
		return nil, fmt.Errorf("the fetcher waits for kafka.start.time, %s", start.Time)
	}
	// These ends were read before the search, so a task that arrives during it is not passed over.
	for partition, position := range partitions {
		starts[partition] = position.End
	}
	// Negative times are Kafka's names for the ends of a partition.
	found, err := c.offsets(ctx, places(starts), kafka.NewOffsetSpecForTimestamp(max(from.UnixMilli(), 0)))
	for partition, offset := range found {
		if offset >= 0 {
			starts[partition] = offset
		}
	}
	return starts, err
}
