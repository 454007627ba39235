package broker_test

import (
	"maps"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/pipetest"
)

func open(t *testing.T, config broker.Config) *broker.Client {
	t.Helper()
	client, err := broker.Open(config)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func TestAnExistingTopicIsLeftAsItIsAndANewOneSuitsTheCluster(t *testing.T) {
	t.Parallel()
	config := pipetest.Kafka(t).Config()
	config.Partitions, config.Topics.Done, config.Replication = 5, pipetest.Name(), 2
	_, err := open(t, config).CreateTopics(t.Context())
	require.ErrorContains(t, err, "kafka.replication")

	config.Replication = 0
	client := open(t, config)
	created, err := client.CreateTopics(t.Context())
	require.NoError(t, err)
	defer pipetest.Admin(t).DeleteTopics(t.Context(), created) //nolint:errcheck // The test servers are thrown away.
	assert.Equal(t, []string{config.Topics.Done}, created)

	var (
		topics   []broker.Topic
		settings map[string]broker.TopicSettings
	)
	pipetest.Await(t, "the topic is known", func() bool {
		if topics, err = client.Topics(t.Context(), config.Topics.Task, config.Topics.Done); err == nil {
			settings, err = client.TopicSettings(t.Context(), config.Topics.Done)
		}
		return err == nil
	})
	assert.ElementsMatch(t, []broker.Topic{
		{Name: config.Topics.Task, Partitions: 3, Replicas: 1, InSync: 1}, {Name: config.Topics.Done, Partitions: 5, Replicas: 1, InSync: 1},
	}, topics)
	assert.EqualValues(t, 1, settings[config.Topics.Done].MinInSync)
	assert.Equal(t, []int{1, 2, 3, 3}, []int{broker.Replication(1), broker.Replication(2), broker.Replication(3), broker.Replication(9)})
}

func TestTheStartIsCommittedOnceAndNeverMovesAGroupAtWork(t *testing.T) {
	t.Parallel()
	config := pipetest.Kafka(t).Config()
	producer, err := kafka.NewProducer(&kafka.ConfigMap{"bootstrap.servers": config.Brokers, "log_level": 0, "enable.idempotence": true})
	require.NoError(t, err)
	defer producer.Close()
	// Partition 0 has records on both sides of an hour ago, partition 1 only older ones, and partition 2 none.
	now, reports := time.Now(), make(chan kafka.Event)
	for partition, ages := range [][]time.Duration{{3 * time.Hour, time.Minute, 0}, {3 * time.Hour, 2 * time.Hour}} {
		for i, age := range ages {
			require.NoError(t, producer.Produce(&kafka.Message{
				TopicPartition: kafka.TopicPartition{Topic: &config.Topics.Task, Partition: int32(partition)},
				Timestamp:      now.Add(-age), Value: []byte(strconv.Itoa(i)),
			}, reports))
			<-reports
		}
	}
	from := func(age time.Duration) *broker.Client {
		config.Start.Time = now.Add(-age).Format(time.RFC3339)
		return open(t, config)
	}
	commits := func(client *broker.Client) (offsets []int64) {
		positions, err := client.Positions(t.Context(), config.Route().Fetcher)
		require.NoError(t, err)
		for _, partition := range slices.SortedFunc(maps.Keys(positions), func(a, b broker.Partition) int { return int(a.Number - b.Number) }) {
			offsets = append(offsets, max(positions[partition].Committed, -1))
		}
		return offsets
	}
	_, err = from(-time.Hour).CommitStart(t.Context())
	require.ErrorContains(t, err, "waits for kafka.start.time")

	var replicas sync.WaitGroup
	client := from(time.Hour)
	for range 3 {
		replicas.Go(func() {
			_, err := client.CommitStart(t.Context())
			assert.NoError(t, err)
		})
	}
	replicas.Wait()
	assert.Equal(t, []int64{1, 2, 0}, commits(client))
	started, err := from(24 * time.Hour).CommitStart(t.Context())
	require.NoError(t, err)
	assert.Empty(t, started)
	assert.Equal(t, []int64{1, 2, 0}, commits(client), "the setting no longer counts")

	// A replica without the setting is at work in another group.
	config.Groups.Fetcher = pipetest.Name()
	client = from(time.Hour)
	properties, err := config.Client(kafka.ConfigMap{"group.id": config.Groups.Fetcher, "enable.auto.commit": false})
	require.NoError(t, err)
	member, err := kafka.NewConsumer(properties)
	require.NoError(t, err)
	defer member.Close()
	require.NoError(t, member.Subscribe(config.Topics.Task, nil))
	pipetest.Await(t, "it has joined", func() bool {
		member.Poll(10)
		owned, _ := member.Assignment()
		return len(owned) > 0
	})
	_, err = client.CommitStart(t.Context())
	require.ErrorContains(t, err, "has members but no commit")
	_, err = member.CommitOffsets([]kafka.TopicPartition{{Topic: &config.Topics.Task, Offset: 3}})
	require.NoError(t, err)
	_, err = client.CommitStart(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []int64{3, -1, -1}, commits(client))
}

func TestNamesAndStartsAreChecked(t *testing.T) {
	for _, start := range []string{"", "2024-05-17 09:00:00.5+08", "2024-05-17T09:00:00+0800"} {
		config := broker.DefaultConfig()
		config.Start.Time = start
		require.NoError(t, config.Validate())
	}
	for want, spoil := range map[string]func(*broker.Config){
		"letters, digits":    func(c *broker.Config) { c.Topics.Task = "doc task" },
		"a name of its own":  func(c *broker.Config) { c.Topics.Done = c.Topics.Task },
		"a group of its own": func(c *broker.Config) { c.Groups.Writer = c.Groups.OCR },
		"with its zone":      func(c *broker.Config) { c.Start.Time = "2024-05-17 09:00" },
		"exclude each other": func(c *broker.Config) { c.Start = broker.Start{Time: "2024-05-17T09:00:00Z", Group: "old"} },
		"own group":          func(c *broker.Config) { c.Start.Group = c.Groups.Fetcher },
	} {
		config := broker.DefaultConfig()
		spoil(&config)
		assert.ErrorContains(t, config.Validate(), want)
	}
}
