package deploy

import (
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/services/serve"
	"github.com/docmesh/docmesh/tests/harness"
)

type composeService struct {
	Image       string
	Build       *struct{ Target string }
	Command     []string
	Environment map[string]string
	Healthcheck struct{ Test []string }
	Name        string `json:"container_name"`
	Ports       []struct {
		HostIP string `json:"host_ip"`
		Target int
	}
	Volumes []struct{ Type, Source string }
	Deploy  struct {
		Resources struct {
			Reservations struct {
				Devices []struct{ Capabilities []string }
			}
		}
	}
}

// composeConfig reads the compose file as if from an empty folder, away from a developer's own docmesh.env.
func composeConfig(t *testing.T, secrets string, profiles ...string) *exec.Cmd {
	t.Helper()
	command := bare(t, pipetest.Installed(t, install.Compose, "bin/docker-compose"),
		"--file", inRepository(t, "docker-compose.yml"), "--project-directory", ".", "--env-file", secrets, "config", "--format", "json")
	command.Env = append(command.Env, "COMPOSE_PROFILES="+strings.Join(profiles, ","))
	require.NoError(t, os.Symlink(inRepository(t, "deploy"), filepath.Join(command.Dir, "deploy")))
	return command
}

func writeSecrets(t *testing.T, file string) string {
	t.Helper()
	output(t, exec.Command(inRepository(t, "deploy/secrets.sh"), file))
	return read(t, file)
}

func composeServices(t *testing.T, profiles ...string) map[string]composeService {
	t.Helper()
	secrets := filepath.Join(t.TempDir(), "env")
	writeSecrets(t, secrets)
	return decode[struct{ Services map[string]composeService }](t, output(t, composeConfig(t, secrets, profiles...))).Services
}

func TestEverySecretIsRandomPrivateAndRequired(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "env")
	secrets, others := writeSecrets(t, file), writeSecrets(t, file+"2")
	assert.Equal(t, secrets, writeSecrets(t, file), "a second run keeps them")
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode().Perm())
	for line := range strings.Lines(secrets) {
		name, value, _ := strings.Cut(line, "=")
		assert.Regexp(t, `^[0-9a-f]{40}\n$`, value)
		assert.NotContains(t, others, value)
		require.NoError(t, os.WriteFile(file, []byte(strings.Replace(secrets, line, "", 1)), 0o600))
		_, err := harness.Output(composeConfig(t, file, "*"))
		assert.ErrorContains(t, err, name+" is missing a value: run make secrets")
	}
}

func TestComposeHasTheWholeSystemAndPublishesOnlyOnLoopback(t *testing.T) {
	t.Parallel()
	names := func(profiles ...string) []string { return slices.Collect(maps.Keys(composeServices(t, profiles...))) }
	base := append([]string{"migrate", "kafka", "postgres", "redis", "s3"}, serve.Names...)
	assert.ElementsMatch(t, base, names())
	assert.ElementsMatch(t, append([]string{"ocr-gpu"}, base...), names("gpu"))
	assert.ElementsMatch(t, append([]string{"prometheus", "grafana", "jaeger"}, base...), names("monitoring"))

	services, published := composeServices(t, "*"), map[string][]int{}
	for name, service := range services {
		assert.Equal(t, name == "migrate", len(service.Healthcheck.Test) == 0, "%s's health check", name)
		assert.Empty(t, service.Name, "a fixed name would prevent --scale")
		for _, port := range service.Ports {
			assert.Equal(t, "127.0.0.1", port.HostIP, name)
			published[name] = append(published[name], port.Target)
		}
		for _, volume := range service.Volumes {
			if volume.Type == "bind" {
				assert.DirExists(t, volume.Source)
			}
		}
		assertSettingsExist(t, service.Environment)
	}
	assert.Equal(t, map[string][]int{
		"gateway": {8080}, "kafka": {9092}, "postgres": {5432}, "s3": {8333}, "prometheus": {9090}, "grafana": {3000}, "jaeger": {16686},
	}, published)
	assert.Contains(t, services["s3"].Command, "-ip.bind=127.0.0.1", "the filer takes no credentials")
	assert.Equal(t, "ocr-gpu", services["ocr-gpu"].Build.Target)
	assert.Equal(t, []string{"gpu"}, services["ocr-gpu"].Deploy.Resources.Reservations.Devices[0].Capabilities)

	for name, tested := range map[string]install.Package{"kafka": install.Kafka, "postgres": install.Postgres, "redis": install.Redis, "s3": install.SeaweedFS} {
		_, version, _ := strings.Cut(services[name].Image, ":")
		assert.Regexp(t, "[=:]"+version+"$", tested.Pins[0], "compose runs the version that the tests run")
		assert.Equal(t, name != "redis", len(services[name].Volumes) == 1 && services[name].Volumes[0].Source == name, "%s's volume", name)
	}
}

func TestComposeServicesFindTheirServers(t *testing.T) {
	t.Parallel()
	services := composeServices(t)
	env, postgres := services["writer"].Environment, services["postgres"].Environment
	assert.Contains(t, services["kafka"].Environment["KAFKA_ADVERTISED_LISTENERS"], "://"+env["DOCMESH_KAFKA_BROKERS"]+",")
	assert.Contains(t, env["DOCMESH_POSTGRES_URL"], "//"+postgres["POSTGRES_USER"]+":"+postgres["POSTGRES_PASSWORD"]+"@postgres:5432/"+postgres["POSTGRES_USER"])
	assert.Equal(t, "redis://:"+services["redis"].Command[2]+"@redis:6379", env["DOCMESH_REDIS_URL"])
	assert.Subset(t, env, services["s3"].Environment)
	assert.NotContains(t, env, "DOCMESH_TOKEN")
}

func TestComposeCommandsRunThePipeline(t *testing.T) {
	t.Parallel()
	services, servers := composeServices(t), ownServers(t)
	container := func(name string) process {
		service := services[name]
		built := buildImage(t, service.Build.Target)
		p := built.process(service.Environment).with(servers, service.Command...)
		if check := service.Healthcheck.Test; len(check) > 0 {
			probe, err := url.Parse(check[len(check)-1])
			require.NoError(t, err)
			assert.Equal(t, ":"+probe.Port(), p.env["DOCMESH_ADMIN_LISTEN"])
			p.probes = []string{probe.Path}
		}
		return p
	}
	var stages []process
	for _, name := range serve.Names {
		stages = append(stages, container(name))
	}
	checkPipeline(t, services["gateway"].Environment["DOCMESH_TOKEN"], container("migrate"), stages...)
}

// assertSettingsExist catches a misspelt variable, which docmesh would not notice.
func assertSettingsExist(t *testing.T, env map[string]string) {
	t.Helper()
	known := []string{"DOCMESH_CONFIG"}
	for _, setting := range allSettings() {
		known = append(known, setting.Variable)
	}
	for name := range env {
		if strings.HasPrefix(name, "DOCMESH_") {
			assert.Contains(t, known, name)
		}
	}
}
