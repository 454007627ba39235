package store

import (
	"crypto/tls"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/docmesh/docmesh/libs/secure"
)

// requireTLS lets the settings, if they ask for TLS, overrule the URL's sslmode for every host in it.
func requireTLS(connection *pgconn.Config, settings secure.TLS) error {
	shared, err := settings.Client("postgres")
	if shared == nil || err != nil {
		return err
	}
	forHost := func(host string) *tls.Config {
		config := shared.Clone()
		config.ServerName = host
		return config
	}
	// Some modes list each host twice: with TLS and without.
	hosts := slices.CompactFunc(slices.Insert(connection.Fallbacks, 0, &pgconn.FallbackConfig{Host: connection.Host, Port: connection.Port}),
		func(a, b *pgconn.FallbackConfig) bool { return a.Host == b.Host && a.Port == b.Port })
	for _, host := range hosts {
		host.TLSConfig = forHost(host.Host)
	}
	connection.TLSConfig, connection.Fallbacks = hosts[0].TLSConfig, hosts[1:]
	return nil
}
