package localstack

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/docmesh/docmesh/libs/localstack/install"
)

// PostgreSQL refuses to run as root, so root runs it as nobody, who usually cannot enter
// root's home. Its programs then go to a system folder, and it reaches its own folder,
// wherever that lies, through a descriptor opened for it.
const (
	nobody          = 65534
	systemCache     = "/var/cache/docmesh"
	inheritedFolder = "/proc/self/fd/3/"

	postgresUser = "docmesh"
)

func installPostgres(ctx context.Context, cache install.Cache) (string, error) {
	if os.Geteuid() == 0 {
		cache.Dir = systemCache
	}
	return cache.Ensure(ctx, install.Postgres)
}

func (s *Stack) postgres(ctx context.Context) (program, error) {
	dir, err := installPostgres(ctx, s.cache)
	if err != nil {
		return program{}, err
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := s.serverCommand(Postgres, filepath.Join(dir, "bin", name), args...)
		cmd.Dir = "/"
		return cmd
	}
	port := strconv.Itoa(s.port("postgres"))
	server := command("postgres", "-D", inheritedFolder+"data", "-h", loopback, "-p", port,
		"-c", "unix_socket_directories=", "-c", "max_connections=300",
		// A failed statement's details can quote a document.
		"-c", "log_error_verbosity=terse")
	server.Args = append(server.Args, s.tls(Postgres).args...)
	format := func() error {
		if err := s.writeServerFile(Postgres, "password", s.state.Secrets.Postgres); err != nil {
			return err
		}
		initdb := command("initdb", "--pgdata", inheritedFolder+stagingFolder, "--username", postgresUser,
			"--pwfile", inheritedFolder+"password", "--auth", "scram-sha-256",
			"--encoding", "UTF8", "--locale", "C", "--locale-provider", "builtin", "--builtin-locale", "C.UTF-8")
		if err := s.handOver(initdb); err != nil {
			return err
		}
		defer closeExtraFiles(initdb)
		return install.Run(initdb)
	}
	return program{
		cmd: server,
		prepare: func() error {
			if err := s.formatOnce(Postgres, format); err != nil {
				return err
			}
			// After a crash, the pid in this file may be a stranger's, which would block the start.
			// PostgreSQL's shared memory still keeps two servers off one folder.
			if err := os.Remove(s.path(string(Postgres), "data", "postmaster.pid")); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return s.handOver(server)
		},
		ready: func(context.Context) error {
			return install.Run(command("pg_isready", "-h", loopback, "-p", port, "-U", postgresUser, "-d", "postgres"))
		},
	}, nil
}

// handOver gives cmd PostgreSQL's folder as inheritedFolder, and a user other than root.
func (s *Stack) handOver(cmd *exec.Cmd) error {
	path := s.path(string(Postgres))
	if os.Geteuid() == 0 {
		if err := errors.Join(os.Lchown(path, nobody, nobody), os.Lchown(filepath.Join(path, "password"), nobody, nobody)); err != nil {
			return err
		}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	cmd.ExtraFiles = []*os.File{folder}
	return nil
}
