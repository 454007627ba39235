package deploy

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/libs/pipetest"
	"github.com/docmesh/docmesh/tests/harness"
)

const (
	chart = "deploy/helm/docmesh"
	// leastValues are those without a default.
	leastValues = "{image: {repository: example/docmesh}, config: {kafka: {brokers: 'kafka:9092'}, s3: {bucket: documents}}}"
)

// manifest has the fields that tests read, of every kind.
type manifest struct {
	raw              any
	APIVersion, Kind string
	Metadata         metadata
	Data             map[string]string
	Spec             struct {
		Replicas *int
		Selector map[string]any
		Template struct {
			Metadata metadata
			Spec     pod
		}
		Ports                            []struct{ Name, TargetPort string }
		Endpoints                        []struct{ Port, Path string }
		ScaleTargetRef                   struct{ Name string }
		MinReplicaCount, MaxReplicaCount int
		Triggers                         []trigger
		SecretTargetRef                  []struct{ Parameter, Name, Key string }
	}
}

type metadata struct {
	Name                string
	Labels, Annotations map[string]string
}

type trigger struct {
	Type              string
	Metadata          map[string]string
	AuthenticationRef struct{ Name string }
}

type pod struct {
	NodeSelector map[string]string
	Tolerations  []struct{ Key string }
	Volumes      []struct {
		Name      string
		ConfigMap struct{ Name string }
		Secret    struct {
			SecretName string
			Items      []struct{ Key, Path string }
		}
	}
	Containers []struct {
		Image string
		Args  []string
		Env   []struct {
			Name, Value string
			ValueFrom   struct{ SecretKeyRef struct{ Name, Key string } }
		}
		Ports []struct {
			Name          string
			ContainerPort int
		}
		Resources                                   struct{ Limits map[string]any }
		VolumeMounts                                []struct{ Name, MountPath string }
		StartupProbe, LivenessProbe, ReadinessProbe struct{ HTTPGet struct{ Path, Port string } }
	}
}

// release is the manifests, by "kind name".
type release map[string]manifest

// helm runs a command on the chart, with leastValues and then these.
func helm(t *testing.T, values string, args ...string) *exec.Cmd {
	t.Helper()
	command := bare(t, pipetest.Installed(t, install.Helm, "bin/helm"), append(args, inRepository(t, chart), "--kube-version=1.30.0", "-f", "least", "-f", "own")...)
	require.NoError(t, os.WriteFile(filepath.Join(command.Dir, "least"), []byte(leastValues), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(command.Dir, "own"), []byte(values), 0o600))
	return command
}

func render(t *testing.T, name, values string) release {
	t.Helper()
	rendered, documents := release{}, yaml.NewDecoder(strings.NewReader(output(t, helm(t, values, "template", name))))
	for {
		var document any
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return rendered
		} else if require.NoError(t, err); document == nil {
			continue
		}
		text := encode(t, document)
		found := decode[manifest](t, text)
		found.raw = decode[any](t, text)
		key := found.Kind + " " + found.Metadata.Name
		require.NotContains(t, rendered, key)
		rendered[key] = found
	}
}

func (r release) get(t *testing.T, key string) manifest {
	t.Helper()
	found, exists := r[key]
	require.True(t, exists, "the release has no %s", key)
	return found
}

// environment does the kubelet's work for a pod: it fills the volumes, and resolves the variables.
// outside has the keys of the Secrets and ConfigMaps that the user made, by name.
func (r release) environment(t *testing.T, spec pod, outside map[string]map[string]string) map[string]string {
	t.Helper()
	secret := func(name, key string) string {
		require.Contains(t, outside[name], key, "in the Secret %s", name)
		return outside[name][key]
	}
	volumes := map[string]map[string]string{}
	for _, volume := range spec.Volumes {
		files := map[string]string{}
		if name := volume.ConfigMap.Name; outside[name] != nil {
			files = outside[name]
		} else if name != "" {
			files = r.get(t, "ConfigMap "+name).Data
		}
		for _, item := range volume.Secret.Items {
			files[item.Path] = secret(volume.Secret.SecretName, item.Key)
		}
		volumes[volume.Name] = files
	}
	root, env := t.TempDir(), map[string]string{}
	for _, mount := range spec.Containers[0].VolumeMounts {
		require.Contains(t, volumes, mount.Name)
		for name, content := range volumes[mount.Name] {
			require.NoError(t, harness.WriteFile(filepath.Join(root, mount.MountPath, name), []byte(content)))
		}
	}
	for _, variable := range spec.Containers[0].Env {
		require.NotContains(t, env, variable.Name)
		value := variable.Value
		if from := variable.ValueFrom.SecretKeyRef; from.Name != "" {
			value = secret(from.Name, from.Key)
		} else if filepath.IsAbs(value) {
			value = filepath.Join(root, value)
			_, err := os.Stat(value)
			require.NoError(t, err, variable.Name)
		}
		env[variable.Name] = value
	}
	assertSettingsExist(t, env)
	return env
}

// process is what a Deployment's or a Job's pod would run.
func (r release) process(t *testing.T, key string, outside map[string]map[string]string) process {
	t.Helper()
	spec := r.get(t, key).Spec.Template.Spec
	container := spec.Containers[0]
	_, target, _ := strings.Cut(container.Image, "-")
	p := buildImage(t, target).process(r.environment(t, spec, outside), container.Args...)
	listens := map[string]string{"admin": p.env["DOCMESH_ADMIN_LISTEN"], "api": p.env["DOCMESH_GATEWAY_LISTEN"]}
	for _, port := range container.Ports {
		assert.Equal(t, ":"+strconv.Itoa(port.ContainerPort), listens[port.Name], key)
	}
	p.probes = []string{container.StartupProbe.HTTPGet.Path, container.LivenessProbe.HTTPGet.Path, container.ReadinessProbe.HTTPGet.Path}
	return p
}
