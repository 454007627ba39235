package config_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/config"
)

type settings struct {
	Stage struct {
		Workers int             `yaml:"workers" min:"1"`
		Delays  []time.Duration `yaml:"delays"`
		Level   string          `yaml:"level"   oneof:"info warn" env:"TEST_LEVEL"`
		Pin     int             `yaml:"pin"     secret:"true"`
		Keep    time.Duration   `yaml:"keep"`
	} `yaml:"stage"`
}

func load(t *testing.T, file string) (loaded settings, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "docmesh.yaml")
	require.NoError(t, os.WriteFile(path, []byte(file), 0o600))
	loaded.Stage.Workers, loaded.Stage.Level = 4, "info"
	err = config.Load(&loaded, path)
	return loaded, err
}

func TestTheEnvironmentOverridesTheFileWhichOverridesTheDefaults(t *testing.T) {
	t.Setenv("DOCMESH_STAGE_DELAYS", "1s, 2m")
	loaded, err := load(t, "\uFEFFstage:\r\n  level: warn\r\n  delays: [5s]\r\n")
	require.NoError(t, err)
	assert.Equal(t, []time.Duration{time.Second, 2 * time.Minute}, loaded.Stage.Delays)
	assert.Equal(t, "warn", loaded.Stage.Level)
	assert.Equal(t, 4, loaded.Stage.Workers)
}

func TestAFileMayBeWrittenAsPeopleAndTemplatesWriteIt(t *testing.T) {
	for _, file := range []string{
		`stage: {workers: "2", delays: "1s, 2m", keep: 0}`,
		"---\nstage.workers: 2e0\nstage.delays:\n- 1s\n- 2m\nstage.level:\n---\n",
		"stage:\n  pin: &two 2\n  <<: {workers: *two}\n  delays: [1s, 2m]\n",
	} {
		loaded, err := load(t, file)
		require.NoError(t, err, file)
		assert.Equal(t, []any{2, []time.Duration{time.Second, 2 * time.Minute}, "info"}, []any{loaded.Stage.Workers, loaded.Stage.Delays, loaded.Stage.Level}, file)
	}
}

func TestMistakesNameTheSettingAndWhatIsAccepted(t *testing.T) {
	_, err := load(t, "stage:\n  wrokers: 2\n")
	require.ErrorContains(t, err, `line 2: there is no setting "stage.wrokers"`)

	for file, want := range map[string]string{
		"stage:\n\tworkers: 2\n":                "not tabs",
		"stage:\n  workers: 2.5\n":              `line 2: setting stage.workers (DOCMESH_STAGE_WORKERS) is "2.5": want a whole number`,
		"stage:\n  level: [warn]\n":             "line 2: setting stage.level: want one piece of text",
		"stage:\n  delays: [5]\n":               "each a duration",
		"stage:\n  workers: 2\n  workers: 3\n":  "already defined",
		"stage: 2\n":                            "line 1: want a line `key: value`",
		"stage: {}\n---\nstage: {workers: 2}\n": "line 3: a second YAML document",
	} {
		_, err = load(t, file)
		assert.ErrorContains(t, err, want)
	}

	for _, file := range []string{"stage:\n  pin: hunter2\n", "stage:\n  pin: *hunter2\n"} {
		_, err = load(t, file)
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "hunter")
	}

	t.Setenv("TEST_LEVEL", "loud")
	t.Setenv("DOCMESH_STAGE_DELAYS", "5")
	t.Setenv("DOCMESH_STAGE_PIN", "12e")
	_, err = load(t, "stage: {workers: 0}")
	require.EqualError(t, err, `setting stage.workers (DOCMESH_STAGE_WORKERS) is "0": want at least 1
setting stage.delays (DOCMESH_STAGE_DELAYS) is "5": want a list with commas, each a duration such as 500ms, 30s or 24h
setting stage.level (TEST_LEVEL) is "loud": want one of info, warn
setting stage.pin (DOCMESH_STAGE_PIN) is "(hidden)": want a whole number`)
}
