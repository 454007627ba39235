// Package store keeps tasks, results and dead letters in PostgreSQL, the pipeline's only truth.
//
// Every transaction takes its locks in one order: the order keys, sorted, and then the tasks, sorted.
package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sys/unix"

	"github.com/docmesh/docmesh/libs/coalesce"
	"github.com/docmesh/docmesh/libs/secure"
)

// Config says where the database is.
type Config struct {
	URL         string        `yaml:"url"          secret:"true" doc:"Connection URL, with sslmode and any other libpq option."`
	Schema      string        `yaml:"schema"       doc:"SQL schema that holds docmesh's tables and views."`
	Connections int32         `yaml:"connections"  min:"2"  doc:"Most connections for each service."`
	IdleTimeout time.Duration `yaml:"idle_timeout" min:"1s" doc:"How long a frozen service may keep its locks before the server ends its transaction."`
	TLS         secure.TLS    `yaml:"tls"`
}

// DefaultConfig has no URL: docmesh never guesses at a database.
func DefaultConfig() Config {
	return Config{Schema: "public", Connections: 6, IdleTimeout: 30 * time.Second}
}

// Store is safe for concurrent use.
type Store struct {
	pool    *pgxpool.Pool
	schema  string
	letters *prometheus.CounterVec
	// roundTime bounds a round of a search.
	roundTime time.Duration

	verifications coalesce.Group[verification, string]
}

// ErrNotFound means that no such task or dead letter exists.
var ErrNotFound = errors.New("not found")

// Open prepares a pool. It connects on first use, so the server need not be up yet.
func Open(config Config) (*Store, error) {
	if config.URL == "" {
		return nil, errors.New("setting postgres.url (DOCMESH_POSTGRES_URL) is not set")
	}
	poolConfig, err := pgxpool.ParseConfig(config.URL)
	if err != nil || secure.SpillsPassword(config.URL) || strings.Contains(poolConfig.ConnConfig.Host, "@") {
		// The parser's own error can quote the password.
		return nil, errors.New("setting postgres.url (DOCMESH_POSTGRES_URL) is not valid: want postgres://user:password@host:port/database, with any @ / ? # or % in the password percent-encoded, and readable certificate files if it names any")
	}
	if err := requireTLS(&poolConfig.ConnConfig.Config, config.TLS); err != nil {
		return nil, err
	}
	poolConfig.MaxConns = config.Connections
	// A server that ran out of connections gets them back while the services pause.
	poolConfig.MaxConnIdleTime, poolConfig.HealthCheckPeriod = time.Minute, 15*time.Second
	if poolConfig.ConnConfig.ConnectTimeout == 0 {
		poolConfig.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	poolConfig.ConnConfig.Tracer = newTracer()
	poolConfig.ConnConfig.DialFunc = watchfulDialer().DialContext
	poolConfig.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		// Joining pg_settings leaves out transaction_timeout before PostgreSQL 17. It covers a service
		// that froze halfway through sending a statement, which does not count as idle.
		// Plans are not cached, since the queue-like tables go from empty to huge within a burst.
		_, err := conn.Exec(ctx, `
			SELECT set_config(name, value, false)
			FROM (VALUES ('search_path', $1), ('idle_in_transaction_session_timeout', $2), ('transaction_timeout', $3),
				('plan_cache_mode', 'force_custom_plan'), ('jit', 'off')) AS wanted (name, value)
			JOIN pg_settings USING (name)`,
			pgx.Identifier{config.Schema}.Sanitize(),
			fmt.Sprint(config.IdleTimeout.Milliseconds()), fmt.Sprint(20*config.IdleTimeout.Milliseconds()))
		return err
	}
	pool, err := pgxpool.NewWithConfig(context.Background(), poolConfig)
	if err != nil {
		return nil, fmt.Errorf("prepare the PostgreSQL pool: %w", err)
	}
	s := &Store{pool: pool, schema: config.Schema, letters: newLetterCounter(), roundTime: roundTime}
	s.verifications.Gap, s.verifications.Flush = verifyGap, s.verifyTogether
	return s, nil
}

// watchfulDialer makes connections that notice within half a minute when the server's host is gone.
// Left to itself, TCP takes a quarter of an hour.
func watchfulDialer() *net.Dialer {
	const silence = 30 * time.Second
	return &net.Dialer{
		KeepAlive: silence / 3,
		Control: func(network, _ string, conn syscall.RawConn) (err error) {
			if network == "unix" {
				return nil
			}
			controlErr := conn.Control(func(fd uintptr) {
				err = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(silence.Milliseconds()))
			})
			return errors.Join(controlErr, err)
		},
	}
}

// Close ends every connection.
func (s *Store) Close() { s.pool.Close() }

// transact runs work in one transaction, and names the operation in its error.
func (s *Store) transact(ctx context.Context, operation string, work func(pgx.Tx) error) error {
	return describe(operation, pgx.BeginFunc(ctx, s.pool, work))
}

func describe(operation string, err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		err = ErrNotFound
	}
	if err != nil {
		return fmt.Errorf("%s: %w", operation, err)
	}
	return nil
}

// querier is the pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// collect runs a query and scans its rows.
func collect[T any](ctx context.Context, db querier, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	rows, err := db.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, scan)
}

// column picks one value from each item, as an array parameter for unnest.
func column[Item, Value any](items []Item, pick func(Item) Value) []Value {
	values := make([]Value, len(items))
	for i, item := range items {
		values[i] = pick(item)
	}
	return values
}
