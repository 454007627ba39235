// Package localstack runs Kafka, PostgreSQL, Redis, an S3 server and docmesh's services
// as ordinary processes on loopback, installing what is missing.
//
// Everything a stack owns is in one folder:
//
//	env          its addresses and credentials, as KEY=VALUE lines
//	state.json   ports, secrets and settings
//	<server>/    each server's configuration and data
//	logs/, run/  a log and a pid file for each process
package localstack

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/docmesh/docmesh/libs/localstack/daemon"
	"github.com/docmesh/docmesh/libs/localstack/install"
)

// Name names a server or a service.
type Name string

// The servers.
const (
	Kafka    Name = "kafka"
	Postgres Name = "postgres"
	Redis    Name = "redis"
	S3       Name = "s3"
)

// Servers lists what docmesh's services depend on.
var Servers = []Name{Kafka, Postgres, Redis, S3}

const startTimeout = 3 * time.Minute

// Config describes a stack.
type Config struct {
	// Dir holds the stack's state and data. It is created if need be.
	Dir string
	// Binary is the docmesh program. Only the services need it.
	Binary string
	// Settings are KEY=VALUE pairs for the services, which win over the stack's own:
	// the address of a proxy in front of a server, for one.
	Settings []string
	// KafkaAdvertised is the host:port that the broker gives its clients, if not its own.
	KafkaAdvertised string
	// KafkaProperties are further lines for the broker's configuration, each ending in a newline.
	KafkaProperties string
	// Certificates, if set on a new stack, make the servers speak TLS too.
	Certificates *Certificates
	// Attached kills the processes when the caller dies, instead of leaving them up.
	Attached bool
	// Progress gets a line for each thing installed, started or stopped. It may be nil.
	Progress io.Writer
}

// Stack is one set of servers and services. It is safe for concurrent use on different names.
type Stack struct {
	config Config
	cache  install.Cache

	mu    sync.Mutex // guards state and its files
	state state
}

// Open reads the stack in config.Dir, or gives a new one its credentials. It starts nothing.
// Processes that may open one folder at the same moment take turns with install.WithLock.
func Open(config Config) (*Stack, error) {
	if config.Progress == nil {
		config.Progress = io.Discard
	}
	cache, err := install.UserCache(config.Progress)
	if err != nil {
		return nil, err
	}
	if config.Dir, err = filepath.Abs(config.Dir); err != nil {
		return nil, err
	}
	if config.Binary, err = filepath.Abs(config.Binary); err != nil {
		return nil, err
	}
	s := &Stack{config: config, cache: cache}
	for _, folder := range []string{"logs", "run"} {
		if err := os.MkdirAll(s.path(folder), 0o700); err != nil {
			return nil, err
		}
	}
	return s, errors.Join(s.load(), s.writeCertificates())
}

// program is how to run one server or service on its present ports.
type program struct {
	cmd *exec.Cmd
	// revision covers what cmd's arguments do not show; a change restarts the process.
	revision string
	// prepare, if set, runs before each start.
	prepare func() error
	ready   func(context.Context) error
}

// Start starts the named processes together and waits until they are ready. One that runs
// is left alone, unless its program or settings changed. Each gets the ports and data it
// had before; only a port that something else has taken meanwhile is replaced.
func (s *Stack) Start(ctx context.Context, names ...Name) error {
	return each(names, "start", func(name Name) error {
		err := s.start(ctx, name)
		// A port can be taken between our look and the server's bind, and after a kill
		// PostgreSQL's old backends hold its memory for a moment.
		if errors.Is(err, daemon.ErrExited) {
			time.Sleep(time.Second)
			err = s.start(ctx, name)
		}
		return err
	})
}

func (s *Stack) start(ctx context.Context, name Name) error {
	background := s.daemon(name)
	process, running := background.Find()
	if !running {
		if err := s.claimPorts(name); err != nil {
			return err
		}
	}
	p, err := s.program(ctx, name)
	if err != nil {
		return err
	}
	revision := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", p.cmd.Args, p.revision)))
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if running && process.Revision == revision {
		return background.Await(ctx, p.ready)
	}
	if err := s.stop(name, stopSignal(name)); err != nil {
		return err
	}
	began := time.Now()
	if err := s.launch(name, p, revision); err != nil {
		return err
	}
	if err := background.Await(ctx, p.ready); err != nil {
		return err
	}
	fmt.Fprintf(s.config.Progress, "Started %-15s on %s in %.1f s\n", name, s.Address(name), time.Since(began).Seconds())
	return nil
}

func (s *Stack) launch(name Name, p program, revision string) error {
	if p.prepare != nil {
		if err := p.prepare(); err != nil {
			return err
		}
	}
	defer closeExtraFiles(p.cmd)
	if s.config.Attached {
		if p.cmd.SysProcAttr == nil {
			p.cmd.SysProcAttr = &syscall.SysProcAttr{}
		}
		p.cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	}
	return s.daemon(name).Start(p.cmd, revision)
}

func (s *Stack) program(ctx context.Context, name Name) (program, error) {
	switch name {
	case Kafka:
		return s.kafka(ctx)
	case Postgres:
		return s.postgres(ctx)
	case Redis:
		return s.redis(ctx)
	case S3:
		return s.seaweedFS(ctx)
	default:
		return s.service(name)
	}
}

// Install installs the servers without starting them.
func Install(ctx context.Context, cache install.Cache) error {
	for _, p := range []install.Package{install.Java, install.Kafka, install.Redis, install.SeaweedFS} {
		if _, err := cache.Ensure(ctx, p); err != nil {
			return err
		}
	}
	_, err := installPostgres(ctx, cache)
	return err
}

// Stop asks the named processes to end and waits for them. Their data stays.
func (s *Stack) Stop(names ...Name) error {
	return each(names, "stop", func(name Name) error { return s.stop(name, stopSignal(name)) })
}

// Kill ends the named processes as a crash would, with SIGKILL.
func (s *Stack) Kill(names ...Name) error {
	return each(names, "kill", func(name Name) error { return s.stop(name, syscall.SIGKILL) })
}

// Down stops the services, which can then still commit their work, and then the servers.
func (s *Stack) Down() error {
	return errors.Join(s.Stop(Services...), s.Stop(Servers...))
}

// PID returns the id of the named process, if it is running.
func (s *Stack) PID(name Name) (int, bool) {
	process, running := s.daemon(name).Find()
	return process.PID, running
}

func (s *Stack) stop(name Name, signal syscall.Signal) error {
	_, running := s.PID(name)
	if err := s.daemon(name).Stop(signal, stopGrace(name)); err != nil {
		return err
	}
	if running {
		fmt.Fprintf(s.config.Progress, "Stopped %s\n", name)
	}
	return nil
}

func stopSignal(name Name) syscall.Signal {
	if name == Postgres {
		return syscall.SIGINT // On SIGTERM it waits for every client to leave.
	}
	return syscall.SIGTERM
}

func stopGrace(name Name) time.Duration {
	if name == S3 {
		// SeaweedFS would wait 30 s for its own idle connections. What it has acknowledged is already written.
		return 2 * time.Second
	}
	return time.Minute
}

func (s *Stack) daemon(name Name) daemon.Daemon {
	return daemon.Daemon{PIDFile: s.path("run", string(name)+".pid"), LogFile: s.path("logs", string(name)+".log")}
}

func (s *Stack) path(elements ...string) string {
	return filepath.Join(slices.Insert(elements, 0, s.config.Dir)...)
}

// each does work for all names at once, and waits for all of them even if one fails.
func each(names []Name, verb string, work func(Name) error) error {
	failures := make([]error, len(names))
	var group sync.WaitGroup
	for i, name := range names {
		group.Go(func() {
			if err := work(name); err != nil {
				failures[i] = fmt.Errorf("%s %s: %w", verb, name, err)
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

func closeExtraFiles(cmd *exec.Cmd) {
	for _, file := range cmd.ExtraFiles {
		file.Close()
	}
}
