package install

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// What checks the deployment files without a container engine or a cluster.
var (
	Compose = conda("docker-compose", "docker-compose=5.5.1")
	Helm    = conda("helm", "kubernetes-helm=4.2.0")

	KubernetesSchemas = moduleFolder("kubernetes-schemas", "k8s.io/kubernetes@v1.37.2", "api/openapi-spec")
	KEDASchemas       = moduleFolder("keda-schemas", keda, "config/crd/bases")
	KEDAScalers       = moduleFolder("keda-scalers", keda, "schema/generated")
	MonitoringSchemas = moduleFolder("monitoring-schemas", "github.com/prometheus-operator/prometheus-operator@v0.93.0",
		"example/prometheus-operator-crd")
)

const keda = "github.com/kedacore/keda/v2@v2.20.1"

// moduleFolder is a folder of data from a Go module, given as path@version. Nothing is compiled.
func moduleFolder(name, module, folder string) Package {
	return Package{Name: name, Pins: []string{module, folder}, Fill: func(ctx context.Context, cache Cache, dir string) error {
		download := exec.CommandContext(ctx, "go", "mod", "download", "-json", module)
		download.Dir, download.Env = cache.Dir, append(os.Environ(), "GOWORK=off")
		printed, err := download.Output()
		if err != nil {
			return fmt.Errorf("go mod download: %w\n%s", err, printed)
		}
		var downloaded struct{ Dir string }
		if err := json.Unmarshal(printed, &downloaded); err != nil {
			return err
		}
		return os.CopyFS(dir, os.DirFS(filepath.Join(downloaded.Dir, folder)))
	}}
}
