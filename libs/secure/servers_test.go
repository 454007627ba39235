package secure_test

import (
	"bytes"
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/blob"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/fault"
	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/secure"
	"github.com/docmesh/docmesh/libs/store"
)

const wrongPassword = "not-the-password"

// servers are real ones that speak TLS, with certificates from an authority of their own.
type servers struct {
	localstack.Endpoints
	tls localstack.TLSEndpoints
	// right has the servers' authority and a client certificate. Each of the others lacks one thing.
	right, anonymous, wrongCA, systemCA secure.TLS
}

func TestServersOverTLS(t *testing.T) {
	authority := pipetest.NewAuthority(t)
	server, client := authority.Issue(t), authority.Issue(t)
	stack, err := localstack.Open(localstack.Config{
		Dir: t.TempDir(), Attached: true, Certificates: &localstack.Certificates{CA: authority.Cert, Cert: server.Cert, Key: server.Key},
	})
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, stack.Stop(localstack.Postgres))
		assert.NoError(t, stack.Kill(localstack.Servers...))
	})
	require.NoError(t, stack.Start(t.Context(), localstack.Servers...))
	s := servers{
		Endpoints: stack.Endpoints(), tls: stack.TLSEndpoints(),
		right:     secure.TLS{CA: authority.CertFile, Cert: client.CertFile, Key: client.KeyFile},
		anonymous: secure.TLS{CA: authority.CertFile},
		wrongCA:   secure.TLS{CA: pipetest.NewAuthority(t).CertFile, Cert: client.CertFile, Key: client.KeyFile},
		systemCA:  secure.TLS{Cert: client.CertFile, Key: client.KeyFile},
	}
	t.Run("Kafka", s.kafka)
	t.Run("PostgreSQL", s.postgres)
	t.Run("Redis", s.redis)
	t.Run("S3", s.s3)
}

// refused checks that a probe fails, which is what makes an outage, with the cause and no secret in its error.
func (s servers) refused(t *testing.T, probe func(context.Context) error, cause string) {
	t.Helper()
	var err error
	// librdkafka connects in the background, and knows the cause only once it has tried.
	named := func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		err = probe(ctx)
		return err == nil || strings.Contains(err.Error(), cause)
	}
	for deadline := time.Now().Add(pipetest.Patience / 4); !named() && time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
	}
	require.ErrorContains(t, err, cause)
	for _, secret := range []string{wrongPassword, s.tls.KafkaPassword, s.SecretKey, passwordOf(s.PostgresURL), passwordOf(s.RedisURL)} {
		assert.NotContains(t, err.Error(), secret)
	}
}

func passwordOf(url string) string {
	login, _, _ := strings.Cut(url, "@")
	return login[strings.LastIndex(login, ":")+1:]
}

func withWrongPassword(url string) string {
	return strings.Replace(url, passwordOf(url), wrongPassword, 1)
}

// byName reaches the same loopback server by a name that its certificate lacks.
func byName(address string) string { return strings.Replace(address, "127.0.0.1", "localhost", 1) }

func (s servers) kafka(t *testing.T) {
	open := func(address string, tls secure.TLS, mechanism, password string) *broker.Client {
		config := broker.DefaultConfig()
		config.Brokers, config.TLS, config.Partitions = address, tls, 1
		if mechanism != "" {
			config.SASL = broker.SASL{Mechanism: mechanism, Username: s.tls.KafkaUser, Password: password}
		}
		client, err := broker.Open(config)
		require.NoError(t, err)
		t.Cleanup(client.Close)
		return client
	}
	client := open(s.tls.Kafka, s.right, "", "")
	_, err := client.CreateTopics(t.Context())
	require.NoError(t, err)
	topic := client.Config().Topics.Task
	require.NoError(t, client.Publish(t.Context(), broker.Record{Topic: topic, Value: []byte("certificate")}))
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		client = open(s.tls.KafkaSASL, s.anonymous, mechanism, s.tls.KafkaPassword)
		require.NoError(t, client.Publish(t.Context(), broker.Record{Topic: topic, Value: []byte(mechanism)}))
		s.refused(t, open(s.tls.KafkaSASL, s.anonymous, mechanism, wrongPassword).Probe, "Authentication failed")
	}

	properties, err := client.Config().Client(kafka.ConfigMap{"group.id": "test", "enable.auto.commit": false})
	require.NoError(t, err)
	consumer, err := kafka.NewConsumer(properties)
	require.NoError(t, err)
	defer consumer.Close()
	require.NoError(t, consumer.Assign([]kafka.TopicPartition{{Topic: &topic, Offset: kafka.OffsetBeginning}}))
	for _, want := range []string{"certificate", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		message, err := consumer.ReadMessage(pipetest.Patience)
		require.NoError(t, err)
		assert.Equal(t, want, string(message.Value))
	}

	s.refused(t, open(s.tls.Kafka, s.wrongCA, "", "").Probe, "certificate verify failed")
	s.refused(t, open(s.tls.Kafka, s.systemCA, "", "").Probe, "certificate verify failed")
	s.refused(t, open(byName(s.tls.Kafka), s.right, "", "").Probe, "certificate verify failed")
	s.refused(t, open(s.tls.Kafka, s.anonymous, "", "").Probe, "alert")
	s.refused(t, open(s.tls.Kafka, secure.TLS{}, "", "").Probe, "kafka.tls")
}

func (s servers) postgres(t *testing.T) {
	open := func(url string, tls secure.TLS) *store.Store {
		config := store.DefaultConfig()
		config.URL, config.TLS = url, tls
		database, err := store.Open(config)
		require.NoError(t, err)
		t.Cleanup(database.Close)
		return database
	}
	database := open(s.PostgresURL, s.right)
	_, err := database.Migrate(t.Context())
	require.NoError(t, err)
	require.NoError(t, database.Probe(t.Context()))
	require.NoError(t, database.Announce(t.Context(), store.OCR, "1"))

	preferring := strings.Replace(s.PostgresURL, "disable", "prefer", 1)
	inURL := strings.Replace(s.PostgresURL, "disable", "verify-full&sslrootcert="+s.right.CA+"&sslcert="+s.right.Cert+"&sslkey="+s.right.Key, 1)
	require.NoError(t, open(inURL, secure.TLS{}).Probe(t.Context()))

	s.refused(t, open(preferring, s.wrongCA).Probe, "unknown authority")
	assert.NotContains(t, open(preferring, s.wrongCA).Probe(t.Context()).Error(), "no encryption", "it must not fall back to plain text")
	s.refused(t, open(s.PostgresURL, s.systemCA).Probe, "unknown authority")
	s.refused(t, open(byName(s.PostgresURL), s.right).Probe, "wanted to match localhost")
	s.refused(t, open(s.PostgresURL, s.anonymous).Probe, "client certificate")
	s.refused(t, open(s.PostgresURL, secure.TLS{}).Probe, "no encryption")
	s.refused(t, open(withWrongPassword(s.PostgresURL), s.right).Probe, "password authentication failed")
}

func (s servers) redis(t *testing.T) {
	var log bytes.Buffer
	open := func(url string, tls secure.TLS) *cache.Cache {
		config := cache.DefaultConfig()
		config.URL, config.TLS, config.Timeout = url, tls, pipetest.Patience
		redis, err := cache.Open(config, zerolog.New(&log))
		require.NoError(t, err)
		t.Cleanup(redis.Close)
		return redis
	}
	url := "rediss://default:" + passwordOf(s.RedisURL) + "@" + s.tls.Redis
	assert.Equal(t, []int64{2}, open(url, s.right).Add(t.Context(), 2, "count"))
	assert.Equal(t, []int64{4}, open(strings.Replace(url, "rediss", "redis", 1), s.right).Add(t.Context(), 2, "count"))

	s.refused(t, open(url, s.wrongCA).Probe, "unknown authority")
	s.refused(t, open(url, secure.TLS{}).Probe, "unknown authority")
	s.refused(t, open(byName(url), s.right).Probe, "wanted to match localhost")
	s.refused(t, open(url, s.anonymous).Probe, "certificate required")
	s.refused(t, open(withWrongPassword(url), s.right).Probe, "WRONGPASS")

	assert.Equal(t, []int64{0}, open(withWrongPassword(url), s.right).Add(t.Context(), 2, "count"))
	assert.Contains(t, log.String(), "WRONGPASS")
	assert.NotContains(t, log.String(), wrongPassword)
}

func (s servers) s3(t *testing.T) {
	isolateAWS(t)
	t.Setenv("AWS_ACCESS_KEY_ID", s.AccessKey)
	t.Setenv("AWS_SECRET_ACCESS_KEY", s.SecretKey)
	open := func(address string, tls secure.TLS) *blob.Bucket {
		config := blob.DefaultConfig()
		config.Endpoint, config.Bucket, config.TLS = "https://"+address, "secured", tls
		bucket, err := blob.Open(t.Context(), config)
		require.NoError(t, err)
		return bucket
	}
	bucket := open(s.tls.S3, s.anonymous)
	pipetest.Await(t, "the bucket exists", func() bool {
		_, err := bucket.Create(t.Context())
		return err == nil
	})
	require.NoError(t, bucket.Probe(t.Context()))
	_, err := bucket.Download(t.Context(), "absent", 1, io.Discard)
	require.NotNil(t, fault.From(err), err)
	assert.Equal(t, fault.NotFound, fault.From(err).Code)

	s.refused(t, open(s.tls.S3, s.wrongCA).Probe, "unknown authority")
	s.refused(t, open(s.tls.S3, secure.TLS{}).Probe, "unknown authority")
	s.refused(t, open(byName(s.tls.S3), s.right).Probe, "wanted to match localhost")

	t.Setenv("AWS_CA_BUNDLE", s.right.CA)
	require.NoError(t, open(s.tls.S3, s.systemCA).Probe(t.Context()))
	t.Setenv("AWS_SECRET_ACCESS_KEY", wrongPassword)
	s.refused(t, open(s.tls.S3, s.right).Probe, "SignatureDoesNotMatch")
}
