// Package settings gathers every service's and command's settings in one tree.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/docmesh/docmesh/libs/blob"
	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/libs/cache"
	"github.com/docmesh/docmesh/libs/config"
	"github.com/docmesh/docmesh/libs/health"
	"github.com/docmesh/docmesh/libs/ocr/engines"
	"github.com/docmesh/docmesh/libs/reader"
	"github.com/docmesh/docmesh/libs/stage"
	"github.com/docmesh/docmesh/libs/store"
	"github.com/docmesh/docmesh/libs/telemetry"
	"github.com/docmesh/docmesh/services/archiver"
	"github.com/docmesh/docmesh/services/classifier"
	"github.com/docmesh/docmesh/services/fetcher"
	"github.com/docmesh/docmesh/services/gateway"
	"github.com/docmesh/docmesh/services/ocr"
	"github.com/docmesh/docmesh/services/scheduler"
	"github.com/docmesh/docmesh/services/writer"
)

// Settings is everything that can be set.
type Settings struct {
	URL   string `yaml:"url"   doc:"The gateway that commands talk to."`
	Token string `yaml:"token" secret:"true" doc:"The token that commands send, and that the gateway accepts as an administrator's."`

	Rules       string        `yaml:"rules"        doc:"Folder of rule files, one for each business type."`
	RulesReload time.Duration `yaml:"rules_reload" min:"10ms" doc:"Time between looks for changed rule files."`

	Kafka    broker.Config `yaml:"kafka"`
	Postgres store.Config  `yaml:"postgres"`
	Redis    cache.Config  `yaml:"redis"`
	S3       blob.Config   `yaml:"s3"`

	Reader reader.Config `yaml:"reader"`

	Consumer  stage.ConsumerConfig `yaml:"consumer"`
	Retry     stage.Policy         `yaml:"retry"`
	Probe     health.Config        `yaml:"probe"`
	Retention store.Retention      `yaml:"retention"`
	Log       telemetry.LogConfig  `yaml:"log"`
	Admin     Admin                `yaml:"admin"`

	Gateway        gateway.Config    `yaml:"gateway"`
	Fetcher        stage.Config      `yaml:"fetcher"`
	Classifier     classifier.Config `yaml:"classifier"`
	OCR            OCR               `yaml:"ocr"`
	Writer         writer.Config     `yaml:"writer"`
	RetryScheduler scheduler.Config  `yaml:"retry_scheduler"`
	DLQArchiver    stage.Config      `yaml:"dlq_archiver"`
}

// OCR is the engine, which `extract` uses too, and the service around it.
type OCR struct {
	Engine  engines.Config `yaml:",inline"`
	Service ocr.Config     `yaml:",inline"`
}

// Admin is where a process answers /healthz, /readyz and /metrics.
type Admin struct {
	Listen string `yaml:"listen" doc:"Address for /healthz, /readyz and /metrics. With port 0 a free one is taken, and logged."`
}

// Default returns the settings that hold where nothing is said.
func Default() Settings {
	return Settings{
		Kafka: broker.DefaultConfig(), Postgres: store.DefaultConfig(), Redis: cache.DefaultConfig(), S3: blob.DefaultConfig(),
		Reader: reader.DefaultConfig(), RulesReload: 5 * time.Second,
		Consumer: stage.DefaultConsumerConfig(), Retry: stage.DefaultPolicy(), Probe: health.DefaultConfig(),
		Retention: store.DefaultRetention(), Log: telemetry.DefaultLogConfig(), Admin: Admin{Listen: "127.0.0.1:0"},
		Gateway: gateway.DefaultConfig(), Fetcher: fetcher.DefaultConfig(), Classifier: classifier.DefaultConfig(),
		OCR:    OCR{Engine: engines.DefaultConfig(), Service: ocr.DefaultConfig()},
		Writer: writer.DefaultConfig(), RetryScheduler: scheduler.DefaultConfig(), DLQArchiver: archiver.DefaultConfig(),
	}
}

// Load reads the YAML file at path, or else the one that DOCMESH_CONFIG names, and then the environment.
// With no file, a binary in a checkout takes what the environment lacks from the local stack.
func Load(path string) (Settings, error) {
	settings := Default()
	if path = cmp.Or(path, os.Getenv("DOCMESH_CONFIG")); path == "" {
		if err := adoptLocalStack(); err != nil {
			return settings, fmt.Errorf("read the local stack's settings: %w", err)
		}
	}
	if err := config.Load(&settings, path); err != nil {
		return settings, err
	}
	settings.Reader.OCR = settings.OCR.Engine
	if err := settings.Reader.Validate(); err != nil {
		return settings, fmt.Errorf("setting under reader: %w", err)
	}
	return settings, errors.Join(settings.Kafka.Validate(), settings.Postgres.Validate(), settings.Consumer.Validate())
}

// adoptLocalStack puts the variables that `make up` wrote into the environment, where the AWS SDK looks too.
func adoptLocalStack() error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	lines, err := os.ReadFile(filepath.Join(filepath.Dir(binary), "..", ".local", "env"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for line := range strings.Lines(string(lines)) {
		if name, value, found := strings.Cut(strings.TrimSuffix(line, "\n"), "="); found && os.Getenv(name) == "" {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return err
}
