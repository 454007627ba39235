// Package pipetest gives a test its own topics, groups, schema and keys on the real test servers.
package pipetest

import (
	"bytes"
	"context"
	"crypto/rand"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/blob"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/testenv"
)

// Patience is how long a test waits for something that should happen at once. It allows for a very busy machine.
const Patience = 2 * time.Minute

// Name returns a name that no other test has.
func Name() string { return "t" + strings.ToLower(rand.Text()[:12]) }

// Await waits until done is true.
func Await(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(20 * time.Millisecond) {
		require.False(tb, time.Now().After(deadline), "waited in vain until %s", what)
	}
}

// Kafka creates private topics of three partitions each, and returns a client for them.
func Kafka(tb testing.TB) *broker.Client {
	tb.Helper()
	settings, name := broker.DefaultConfig(), Name()
	settings.Brokers, settings.Partitions = testenv.Servers(tb).KafkaBrokers, 3
	topics, groups := &settings.Topics, &settings.Groups
	for _, field := range []*string{
		&topics.Task, &topics.Fetched, &topics.OCR, &topics.OCRBulk, &topics.Parsed, &topics.Done, &topics.Retry, &topics.DLQ,
		&groups.Fetcher, &groups.Classifier, &groups.OCR, &groups.Writer, &groups.RetryScheduler, &groups.DLQArchiver,
	} {
		*field = name + "-" + *field
	}
	client, err := broker.Open(settings)
	require.NoError(tb, err)
	tb.Cleanup(client.Close)
	_, err = client.CreateTopics(tb.Context())
	require.NoError(tb, err)
	everything := broker.Subscription{Group: groups.Fetcher, Topics: topics.All()}
	Await(tb, "every partition has a leader", func() bool {
		_, err := client.Positions(tb.Context(), everything)
		return err == nil
	})

	admin := Admin(tb)
	tb.Cleanup(func() { _, _ = admin.DeleteTopics(context.Background(), settings.Topics.All()) })
	return client
}

// Admin returns an admin client for the test broker.
func Admin(tb testing.TB) *kafka.AdminClient {
	tb.Helper()
	admin, err := kafka.NewAdminClient(&kafka.ConfigMap{"bootstrap.servers": testenv.Servers(tb).KafkaBrokers, "log_level": 0})
	require.NoError(tb, err)
	tb.Cleanup(admin.Close)
	return admin
}

// Topic is a topic that a test reads from its start.
type Topic struct {
	mu      sync.Mutex
	records []broker.Record
}

// Follow reads a topic made by Kafka until the test ends.
func Follow(tb testing.TB, topic string) *Topic {
	tb.Helper()
	consumer, err := kafka.NewConsumer(&kafka.ConfigMap{
		"bootstrap.servers": testenv.Servers(tb).KafkaBrokers, "group.id": Name(), "enable.auto.commit": false,
		"fetch.wait.max.ms": 100, "log_level": 0,
	})
	require.NoError(tb, err)
	var partitions []kafka.TopicPartition
	for number := range int32(3) {
		partitions = append(partitions, kafka.TopicPartition{Topic: &topic, Partition: number, Offset: kafka.OffsetBeginning})
	}
	require.NoError(tb, consumer.Assign(partitions))

	followed := &Topic{}
	var reading sync.WaitGroup
	reading.Go(func() {
		for tb.Context().Err() == nil {
			if message, ok := consumer.Poll(50).(*kafka.Message); ok {
				followed.mu.Lock()
				followed.records = append(followed.records, broker.FromKafka(message))
				followed.mu.Unlock()
			}
		}
	})
	tb.Cleanup(func() {
		reading.Wait()
		require.NoError(tb, consumer.Close())
	})
	return followed
}

// Records returns what has been read so far.
func (t *Topic) Records() []broker.Record {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.records[:len(t.records):len(t.records)]
}

// Await waits for at least count records, and returns all there are.
func (t *Topic) Await(tb testing.TB, count int) []broker.Record {
	tb.Helper()
	Await(tb, "the records arrive", func() bool { return len(t.Records()) >= count })
	return t.Records()
}

// Database is a private, migrated schema.
type Database struct {
	Config store.Config
	Store  *store.Store
	// SQL queries the schema as a user would.
	SQL *pgxpool.Pool
}

// Postgres creates a schema that is dropped when the test ends.
func Postgres(tb testing.TB) Database {
	tb.Helper()
	db := Database{Config: store.DefaultConfig()}
	db.Config.URL, db.Config.Schema, db.Config.Connections = testenv.Servers(tb).PostgresURL, Name(), 3
	poolConfig, err := pgxpool.ParseConfig(db.Config.URL)
	require.NoError(tb, err)
	poolConfig.ConnConfig.RuntimeParams["search_path"] = db.Config.Schema
	db.SQL, err = pgxpool.NewWithConfig(tb.Context(), poolConfig)
	require.NoError(tb, err)
	db.Store, err = store.Open(db.Config)
	require.NoError(tb, err)
	tb.Cleanup(func() {
		db.Store.Close()
		_, err := db.SQL.Exec(context.Background(), "DROP SCHEMA "+db.Config.Schema+" CASCADE")
		db.SQL.Close()
		require.NoError(tb, err)
	})
	_, err = db.Store.Migrate(tb.Context())
	require.NoError(tb, err)
	return db
}

// Value runs a query that gives one value.
func Value[T any](tb testing.TB, db Database, sql string, args ...any) (value T) {
	tb.Helper()
	require.NoError(tb, db.SQL.QueryRow(tb.Context(), sql, args...).Scan(&value), sql)
	return value
}

// Exec runs a statement.
func (db Database) Exec(tb testing.TB, sql string, args ...any) {
	tb.Helper()
	_, err := db.SQL.Exec(tb.Context(), sql, args...)
	require.NoError(tb, err, sql)
}

// Redis returns settings with a private key prefix.
func Redis(tb testing.TB) cache.Config {
	tb.Helper()
	settings := cache.DefaultConfig()
	settings.URL, settings.Prefix, settings.Timeout = testenv.Servers(tb).RedisURL, Name()+":", Patience
	return settings
}

// Objects is the bucket that tests share, since each bucket costs the server several volumes.
type Objects struct {
	Config blob.Config
	Bucket *blob.Bucket
	client *s3.Client
}

// S3 also puts the server's credentials into the environment, where the product looks for them.
func S3(tb testing.TB) Objects {
	tb.Helper()
	servers := testenv.Servers(tb)
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": servers.AccessKey, "AWS_SECRET_ACCESS_KEY": servers.SecretKey, "AWS_REGION": servers.Region,
	} {
		require.NoError(tb, os.Setenv(name, value)) //nolint:usetesting // Every test sets the same, in parallel too.
	}
	objects := Objects{Config: blob.DefaultConfig(), client: s3.New(s3.Options{
		BaseEndpoint: &servers.S3Endpoint, UsePathStyle: true, Region: servers.Region,
		Credentials: credentials.NewStaticCredentialsProvider(servers.AccessKey, servers.SecretKey, ""),
	})}
	objects.Config.Endpoint, objects.Config.Bucket = servers.S3Endpoint, "tests"
	var err error
	objects.Bucket, err = blob.Open(tb.Context(), objects.Config)
	require.NoError(tb, err)
	Await(tb, "the bucket exists", func() bool {
		_, err := objects.Bucket.Create(tb.Context())
		return err == nil
	})
	return objects
}

// Put stores an object, as an upstream system would.
func (o Objects) Put(tb testing.TB, key string, data []byte) {
	tb.Helper()
	_, err := o.client.PutObject(tb.Context(), &s3.PutObjectInput{Bucket: &o.Config.Bucket, Key: &key, Body: bytes.NewReader(data)})
	require.NoError(tb, err)
}
