package secure_test

import (
	"os"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/blob"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/libs/secure"
	"github.com/docmesh/docmesh/libs/store"
)

func TestUnusableFilesAreNamedByTheirSetting(t *testing.T) {
	one, other := pipetest.NewAuthority(t), pipetest.NewAuthority(t)
	for settings, cause := range map[secure.TLS]string{
		{CA: one.CertFile + ".absent"}:           "redis.tls.ca: open",
		{CA: one.KeyFile}:                        "has no certificate",
		{Cert: one.CertFile}:                     "redis.tls.key: want the name of a PEM file",
		{Cert: one.CertFile, Key: one.Key}:       "redis.tls.key: want the name of a PEM file",
		{Cert: one.CertFile, Key: other.KeyFile}: "does not match",
	} {
		_, err := settings.Client("redis")
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), one.Key[30:80])
	}
}

func TestARenewedClientCertificateIsUsed(t *testing.T) {
	old, renewed := pipetest.NewAuthority(t), pipetest.NewAuthority(t)
	config, err := secure.TLS{Cert: old.CertFile, Key: old.KeyFile}.Client("redis")
	require.NoError(t, err)
	before, err := config.GetClientCertificate(nil)
	require.NoError(t, err)
	require.NoError(t, os.Rename(renewed.CertFile, old.CertFile))
	require.NoError(t, os.Rename(renewed.KeyFile, old.KeyFile))
	after, err := config.GetClientCertificate(nil)
	require.NoError(t, err)
	assert.NotEqual(t, before.Certificate, after.Certificate)
}

func TestAPasswordThatBreaksItsURLIsRefusedUnquoted(t *testing.T) {
	for _, password := range []string{"12/hidden", "12#hidden", "12?hidden", "a@b/hidden", "hidden%zz"} {
		postgres, redis := store.DefaultConfig(), cache.DefaultConfig()
		postgres.URL, redis.URL = "postgres://user:"+password+"@127.0.0.1/db", "redis://:"+password+"@127.0.0.1/0"
		_, postgresErr := store.Open(postgres)
		_, redisErr := cache.Open(redis, zerolog.Nop())
		for _, err := range []error{postgresErr, redisErr} {
			require.ErrorContains(t, err, "percent-encoded", password)
			assert.NotContains(t, err.Error(), "hidden")
		}
	}
	for _, url := range []string{"postgres://u:a%2Fb@h/db", "postgres://h/db?user=a@b", "host=/run/pg user=a@b"} {
		assert.False(t, secure.SpillsPassword(url), url)
	}
}

func TestSettingsThatContradictEachOtherAreRefused(t *testing.T) {
	isolateAWS(t)
	_, err := blob.Open(t.Context(), blob.Config{Bucket: "b", Endpoint: "http://127.0.0.1", TLS: secure.TLS{Enabled: true}})
	require.ErrorContains(t, err, "must start with https://")
	_, err = blob.Open(t.Context(), blob.Config{Bucket: "b", Endpoint: "https://key:hidden@127.0.0.1"})
	require.ErrorContains(t, err, "without credentials")
	assert.NotContains(t, err.Error(), "hidden")

	kafka := broker.DefaultConfig()
	kafka.Brokers, kafka.SASL.Username, kafka.SASL.Password = "127.0.0.1", "user", "hidden"
	_, err = broker.Open(kafka)
	require.ErrorContains(t, err, "kafka.sasl.mechanism")
}
