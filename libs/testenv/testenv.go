// Package testenv gives tests the real servers that `make test` starts for them.
//
// Its variables differ from the product's, so a test never reaches the data of `make run`.
// All tests share the servers: each makes its own topics, groups, schema and bucket.
package testenv

import (
	"maps"
	"os"
	"slices"
	"testing"
)

// Endpoints says where the servers are. The PostgreSQL user may create databases, and the S3 key buckets.
type Endpoints struct {
	KafkaBrokers string
	PostgresURL  string
	RedisURL     string
	S3Endpoint   string
	AccessKey    string
	SecretKey    string
	Region       string
}

// Servers returns the test servers, and fails the test if there are none.
func Servers(tb testing.TB) Endpoints {
	tb.Helper()
	var e Endpoints
	for name, field := range e.variables() {
		if *field = os.Getenv(name); *field == "" {
			tb.Fatalf("this test needs real servers, but %s is not set: run `make test`, or first `eval \"$(make -s test-servers)\"`", name)
		}
	}
	return e
}

// Env returns the KEY=VALUE pairs from which Servers reads e back.
func (e *Endpoints) Env() []string {
	variables := e.variables()
	env := []string{"AWS_EC2_METADATA_DISABLED=true"}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		env = append(env, name+"="+*variables[name])
	}
	return env
}

func (e *Endpoints) variables() map[string]*string {
	return map[string]*string{
		"DOCMESH_TEST_KAFKA_BROKERS": &e.KafkaBrokers,
		"DOCMESH_TEST_POSTGRES_URL":  &e.PostgresURL,
		"DOCMESH_TEST_REDIS_URL":     &e.RedisURL,
		"DOCMESH_TEST_S3_ENDPOINT":   &e.S3Endpoint,
		"DOCMESH_TEST_ACCESS_KEY":    &e.AccessKey,
		"DOCMESH_TEST_SECRET_KEY":    &e.SecretKey,
		"DOCMESH_TEST_REGION":        &e.Region,
	}
}
