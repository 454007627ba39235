package pipeline

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/localstack"
	"github.com/docmesh/docmesh/libs/localstack/daemon"
	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/libs/native"
	"github.com/docmesh/docmesh/libs/ocr/tesseract"
	"github.com/docmesh/docmesh/tests/harness"
)

//go:embed Consumer.java
var consumerSource []byte

const java localstack.Name = "java"

var peerInlet = inlet{
	topic: "peer-task",
	ended: `SELECT count(*), max(finished_at) FROM peer_result WHERE starts_with(task_id, $1)`,
	texts: `SELECT task_id, text FROM peer_result WHERE starts_with(task_id, $1)`,
}

// startPeer starts the Java consumer, and returns it with the servers. Its log explains a failure.
func (r *rig) startPeer(ctx context.Context, workers int) (watched processes, log string, err error) {
	var folders []string
	for _, p := range []install.Package{install.Java, install.Tika, install.JavaConsumer} {
		folder, err := r.Cache.Ensure(ctx, p)
		if err != nil {
			return nil, "", err
		}
		folders = append(folders, folder)
	}
	home := filepath.Join(r.Scratch, "peer")
	source, classes := filepath.Join(home, "Consumer.java"), strings.Join([]string{home, folders[1] + "/*", folders[2] + "/*"}, ":")
	if err := harness.WriteFile(source, consumerSource); err != nil {
		return nil, "", err
	}
	if err := install.Run(exec.CommandContext(ctx, filepath.Join(folders[0], "bin/javac"), "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", classes, source)); err != nil {
		return nil, "", err
	}
	database, err := r.preparePeer(ctx)
	if err != nil {
		return nil, "", err
	}
	engine, unusable := tesseract.Inspect("chi_sim+eng")
	program, missing := native.Find("bin/tesseract")
	if err := errors.Join(unusable, missing); err != nil {
		return nil, "", err
	}

	command := exec.Command(filepath.Join(folders[0], "bin/java"), "-XX:+UseParallelGC", "-Xms1g", "-Xmx2g", "-XX:-UsePerfData",
		"-Djava.awt.headless=true", "-Djava.io.tmpdir="+home, "-Dpdfbox.fontcache="+home, "-cp", classes,
		"Consumer", peerInlet.topic, fmt.Sprint(workers), database)
	command.Env = append(r.Servers.Env(), "PATH="+filepath.Dir(program), "TESSDATA_PREFIX="+engine.DataDir, "OMP_THREAD_LIMIT=1", "LC_ALL=C.UTF-8")
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	consumer := daemon.Daemon{PIDFile: filepath.Join(home, "pid"), LogFile: filepath.Join(home, "log")}
	if err := consumer.Start(command, ""); err != nil {
		return nil, "", err
	}
	r.Defer(func() error { return consumer.Stop(syscall.SIGKILL, 0) })
	watched = r.running()
	watched[java] = command.Process.Pid
	return watched, consumer.LogFile, nil
}

// preparePeer makes the peer's topic and table, and returns the database's address for JDBC.
func (r *rig) preparePeer(ctx context.Context) (string, error) {
	if _, err := kadm.NewClient(r.Kafka).CreateTopic(ctx, int32(broker.DefaultConfig().Partitions), 1, nil, peerInlet.topic); err != nil {
		return "", err
	}
	_, err := r.SQL.Exec(ctx, `
		CREATE TABLE peer_result (task_id text COLLATE "C" PRIMARY KEY, storage_key text, sha256 text, type text, text text,
			finished_at timestamptz DEFAULT clock_timestamp())`)
	if err != nil {
		return "", err
	}
	at, err := url.Parse(r.Servers.Endpoints().PostgresURL)
	if err != nil {
		return "", err
	}
	password, _ := at.User.Password()
	return fmt.Sprintf("jdbc:postgresql://%s%s?sslmode=disable&user=%s&password=%s", at.Host, at.Path, at.User.Username(), password), nil
}

// withLog adds the end of a log to an error.
func withLog(err error, path string) error {
	const tail = 2000
	log, _ := os.ReadFile(path) // Without a log, the error stands alone.
	return fmt.Errorf("%w\n%s", err, log[max(0, len(log)-tail):])
}
