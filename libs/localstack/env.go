package localstack

import (
	"fmt"
	"maps"
	"slices"
)

// Endpoints is what a client needs to reach the stack.
type Endpoints struct {
	KafkaBrokers string
	PostgresURL  string
	RedisURL     string
	S3Endpoint   string
	AccessKey    string
	SecretKey    string
	Region       string
	GatewayURL   string
	Token        string
}

// Endpoints returns the present addresses. Ask after Start, which may move a port.
func (s *Stack) Endpoints() Endpoints {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state.endpoints()
}

// Env returns Endpoints as the KEY=VALUE pairs that docmesh reads.
func (s *Stack) Env() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state.env()
}

// Defaults returns the settings last given to SetDefaults, in this run or an earlier one.
func (s *Stack) Defaults() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.state.Defaults)
}

// SetDefaults replaces the settings that the services get and that the env file adds to Env.
func (s *Stack) SetDefaults(defaults map[string]string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state.Defaults = maps.Clone(defaults)
	return s.save()
}

func (s *state) endpoints() Endpoints {
	at := func(name Name) string { return address(s.Ports[string(name)]) }
	return Endpoints{
		KafkaBrokers: at(Kafka),
		PostgresURL:  fmt.Sprintf("postgres://%s:%s@%s/postgres?sslmode=disable", postgresUser, s.Secrets.Postgres, at(Postgres)),
		RedisURL:     fmt.Sprintf("redis://default:%s@%s/0", s.Secrets.Redis, at(Redis)),
		S3Endpoint:   "http://" + at(S3),
		AccessKey:    s.Secrets.AccessKey,
		SecretKey:    s.Secrets.SecretKey,
		Region:       "us-east-1",
		GatewayURL:   "http://" + at(Gateway),
		Token:        s.Secrets.Token,
	}
}

func (s *state) env() []string {
	e := s.endpoints()
	return []string{
		"DOCMESH_KAFKA_BROKERS=" + e.KafkaBrokers,
		"DOCMESH_POSTGRES_URL=" + e.PostgresURL,
		"DOCMESH_REDIS_URL=" + e.RedisURL,
		"DOCMESH_S3_ENDPOINT=" + e.S3Endpoint,
		"DOCMESH_S3_BUCKET=docmesh",
		"AWS_ACCESS_KEY_ID=" + e.AccessKey,
		"AWS_SECRET_ACCESS_KEY=" + e.SecretKey,
		"AWS_REGION=" + e.Region,
		"AWS_EC2_METADATA_DISABLED=true",
		"DOCMESH_URL=" + e.GatewayURL,
		"DOCMESH_TOKEN=" + e.Token,
	}
}

func pairs(settings map[string]string) []string {
	var list []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		list = append(list, key+"="+settings[key])
	}
	return list
}
