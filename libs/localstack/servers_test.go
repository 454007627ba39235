package localstack

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// One test walks the servers through their whole life, because each start costs seconds.
func TestServers(t *testing.T) {
	// The folder is closed to other users, and its path is too long for a socket.
	config := Config{Dir: filepath.Join(t.TempDir(), "my 文档 "+strings.Repeat("x", 120)), Attached: true}
	stack := open(t, config)
	// What a first start leaves when it is interrupted.
	require.NoError(t, stack.writeServerFile(Kafka, stagingFolder, "half"))
	require.NoError(t, stack.Start(t.Context(), Servers...))
	store(t, stack.Endpoints())

	t.Run("listen on loopback only, on the recorded ports", func(t *testing.T) {
		for _, name := range Servers {
			var want []string
			for _, key := range portKeys(name) {
				want = append(want, fmt.Sprintf("0100007F:%04X", stack.port(key)))
			}
			assert.ElementsMatch(t, want, listeningSockets(t, pid(t, stack, name), want), name)
		}
	})

	t.Run("refuse clients without credentials", func(t *testing.T) {
		_, err := pgx.Connect(t.Context(), "postgres://docmesh:wrong@"+stack.Address(Postgres)+"/postgres")
		assert.ErrorContains(t, err, "password authentication failed")
		anonymous := redis.NewClient(&redis.Options{Addr: stack.Address(Redis)})
		defer anonymous.Close()
		assert.ErrorContains(t, anonymous.Ping(t.Context()).Err(), "NOAUTH")
		assert.ErrorContains(t, serves(t.Context(), stack.Address(S3), "/kept/note", ""), "403")
		assert.ErrorContains(t, serves(t.Context(), address(stack.port("s3/filer")), "/buckets/kept/note", ""), "401")
		for _, file := range []string{"env", "state.json"} {
			info, err := os.Stat(stack.path(file))
			require.NoError(t, err)
			assert.EqualValues(t, 0o600, info.Mode().Perm(), file)
		}
	})

	t.Run("are left alone by a second start", func(t *testing.T) {
		before := pids(t, stack, Servers)
		require.NoError(t, open(t, config).Start(t.Context(), Servers...))
		assert.Equal(t, before, pids(t, stack, Servers))
	})

	t.Run("come back from a kill with the same ports and data", func(t *testing.T) {
		before := stack.Endpoints()
		require.NoError(t, stack.Kill(Servers...))
		require.NoError(t, stack.Start(t.Context(), Servers...))
		assert.Equal(t, before, stack.Endpoints())
		assertStored(t, before)
	})

	t.Run("move off taken ports, past stale pid files, with their data", func(t *testing.T) {
		require.NoError(t, stack.Down())
		stranger := exec.Command("sleep", "600")
		require.NoError(t, stranger.Start())
		for _, name := range Servers {
			require.NoError(t, os.WriteFile(stack.daemon(name).PIDFile, fmt.Appendf(nil, "%d\n", stranger.Process.Pid), 0o600))
			for _, key := range portKeys(name) {
				take(t, stack.port(key))
			}
		}
		require.NoError(t, stack.Start(t.Context(), Servers...))
		assertStored(t, open(t, config).Endpoints())
		env, err := os.ReadFile(stack.path("env"))
		require.NoError(t, err)
		assert.Contains(t, string(env), "DOCMESH_KAFKA_BROKERS="+stack.Address(Kafka)+"\n")

		// Not SIGINT, which stops PostgreSQL, and which a shell's background jobs ignore.
		require.NoError(t, stranger.Process.Signal(syscall.SIGUSR1))
		assert.ErrorContains(t, stranger.Wait(), syscall.SIGUSR1.String(), "only our own signal may have ended it")
	})

	t.Run("restart Kafka to advertise another address", func(t *testing.T) {
		proxied := config
		proxied.KafkaAdvertised = fmt.Sprintf("localhost:%d", stack.port("kafka"))
		require.NoError(t, open(t, proxied).Start(t.Context(), Kafka))
		assert.Equal(t, "localhost", metadata(t, stack.Endpoints()).Brokers[0].Host)
	})

	require.NoError(t, stack.Down())
}

func open(t *testing.T, config Config) *Stack {
	t.Helper()
	stack, err := Open(config)
	require.NoError(t, err)
	return stack
}

func pid(t *testing.T, stack *Stack, name Name) int {
	t.Helper()
	id, running := stack.PID(name)
	require.True(t, running, name)
	return id
}

func pids(t *testing.T, stack *Stack, names []Name) (ids []int) {
	t.Helper()
	for _, name := range names {
		ids = append(ids, pid(t, stack, name))
	}
	return ids
}

func take(t *testing.T, port int) {
	t.Helper()
	listener, err := net.Listen("tcp", address(port))
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
}

// listeningSockets lists, in the kernel's notation, the TCP listeners that a process holds or whose
// port is among known. In a container, root may not be allowed to see another user's descriptors.
func listeningSockets(t *testing.T, pid int, known []string) (addresses []string) {
	t.Helper()
	const local, state, inode, listening = 1, 3, 9, "0A"
	held := map[string]bool{}
	descriptors, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/fd/*")
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		held[target] = true
	}
	for _, file := range []string{"tcp", "tcp6"} {
		table, _ := os.ReadFile("/proc/net/" + file) // IPv6 may be off.
		for line := range strings.Lines(string(table)) {
			row := strings.Fields(line)
			_, port, _ := strings.Cut(row[local], ":")
			if row[state] == listening && (held["socket:["+row[inode]+"]"] || slices.Contains(known, "0100007F:"+port)) {
				addresses = append(addresses, row[local])
			}
		}
	}
	return addresses
}

func store(t *testing.T, e Endpoints) {
	t.Helper()
	_, err := database(t, e).Exec(t.Context(), "CREATE TABLE kept AS SELECT '合同' AS note")
	require.NoError(t, err)

	_, err = objects(e).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: aws.String("kept")})
	require.NoError(t, err)
	put(t, e, "note")

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	results, err := admin(t, e).CreateTopics(ctx, []kafka.TopicSpecification{{Topic: "kept", NumPartitions: 1, ReplicationFactor: 1}})
	require.NoError(t, err)
	require.Equal(t, kafka.ErrNoError, results[0].Error.Code())
}

func assertStored(t *testing.T, e Endpoints) {
	t.Helper()
	var note string
	require.NoError(t, database(t, e).QueryRow(t.Context(), "SELECT note FROM kept").Scan(&note))
	assert.Equal(t, "合同", note)

	put(t, e, "later")
	object, err := objects(e).GetObject(t.Context(), &s3.GetObjectInput{Bucket: aws.String("kept"), Key: aws.String("note")})
	require.NoError(t, err)
	defer object.Body.Close()
	content, err := io.ReadAll(object.Body)
	require.NoError(t, err)
	assert.Equal(t, "note", string(content))

	assert.Contains(t, metadata(t, e).Topics, "kept")

	options, err := redis.ParseURL(e.RedisURL)
	require.NoError(t, err)
	cache := redis.NewClient(options)
	defer cache.Close()
	assert.NoError(t, cache.Ping(t.Context()).Err())
}

func put(t *testing.T, e Endpoints, key string) {
	t.Helper()
	_, err := objects(e).PutObject(t.Context(), &s3.PutObjectInput{Bucket: aws.String("kept"), Key: &key, Body: strings.NewReader(key)})
	require.NoError(t, err)
}

func database(t *testing.T, e Endpoints) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), e.PostgresURL)
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close(t.Context()) })
	return conn
}

func objects(e Endpoints) *s3.Client {
	return s3.New(s3.Options{
		BaseEndpoint: &e.S3Endpoint, Region: e.Region, UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(e.AccessKey, e.SecretKey, ""),
	})
}

func admin(t *testing.T, e Endpoints) *kafka.AdminClient {
	t.Helper()
	client, err := kafka.NewAdminClient(&kafka.ConfigMap{"bootstrap.servers": e.KafkaBrokers, "broker.address.family": "v4", "log_level": 0})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func metadata(t *testing.T, e Endpoints) *kafka.Metadata {
	t.Helper()
	found, err := admin(t, e).GetMetadata(nil, true, 60_000)
	require.NoError(t, err)
	return found
}
