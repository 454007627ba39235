package deploy

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/libs/pipetest"
)

// schemas holds the makers' own schemas of what the chart renders, by "apiVersion kind".
type schemas map[string]*jsonschema.Schema

func loadSchemas(t *testing.T) schemas {
	t.Helper()
	compiler, locations := jsonschema.NewCompiler(), map[string]string{}
	compiler.DefaultDraft(jsonschema.Draft4)

	api := decode[struct{ Definitions map[string]any }](t, read(t, pipetest.Installed(t, install.KubernetesSchemas, "swagger.json")))
	for _, definition := range api.Definitions {
		tighten(definition)
	}
	// The API states these as strings, and takes numbers too.
	api.Definitions["io.k8s.apimachinery.pkg.util.intstr.IntOrString"] = map[string]any{"type": []any{"string", "integer"}}
	api.Definitions["io.k8s.apimachinery.pkg.api.resource.Quantity"] = map[string]any{"type": []any{"string", "number"}}
	require.NoError(t, compiler.AddResource("kubernetes.json", map[string]any{"definitions": api.Definitions}))
	for kind, name := range map[string]string{
		"v1 ConfigMap": "core.v1.ConfigMap", "v1 Service": "core.v1.Service", "apps/v1 Deployment": "apps.v1.Deployment",
		"batch/v1 Job": "batch.v1.Job", "policy/v1 PodDisruptionBudget": "policy.v1.PodDisruptionBudget",
	} {
		locations[kind] = "kubernetes.json#/definitions/io.k8s.api." + name
	}

	for _, path := range []string{
		pipetest.Installed(t, install.KEDASchemas, "keda.sh_scaledobjects.yaml"),
		pipetest.Installed(t, install.KEDASchemas, "keda.sh_triggerauthentications.yaml"),
		pipetest.Installed(t, install.MonitoringSchemas, "monitoring.coreos.com_servicemonitors.yaml"),
		pipetest.Installed(t, install.MonitoringSchemas, "monitoring.coreos.com_prometheusrules.yaml"),
	} {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		var document any
		require.NoError(t, yaml.Unmarshal(text, &document))
		crd := decode[customResource](t, encode(t, document)).Spec
		schema := crd.Versions[0].Schema.OpenAPIV3Schema
		tighten(schema)
		schema["properties"].(map[string]any)["metadata"] = map[string]any{"$ref": "kubernetes.json#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"}
		require.NoError(t, compiler.AddResource(filepath.Base(path), schema))
		locations[crd.Group+"/"+crd.Versions[0].Name+" "+crd.Names.Kind] = filepath.Base(path)
	}

	compiled := schemas{}
	for kind, location := range locations {
		schema, err := compiler.Compile(location)
		require.NoError(t, err)
		compiled[kind] = schema
	}
	return compiled
}

type customResource struct {
	Spec struct {
		Group    string
		Names    struct{ Kind string }
		Versions []struct {
			Name   string
			Schema struct{ OpenAPIV3Schema map[string]any }
		}
	}
}

// tighten makes a schema refuse unknown fields, as `kubectl apply --validate=strict` does.
func tighten(node any) {
	schema, isSchema := node.(map[string]any)
	if !isSchema {
		return
	}
	if properties, has := schema["properties"].(map[string]any); has {
		for _, property := range properties {
			tighten(property)
		}
		schema["additionalProperties"] = false
	}
	tighten(schema["items"])
	tighten(schema["additionalProperties"])
}

// scalerParameter is what KEDA states of a parameter. Its CRD takes any map of strings.
type scalerParameter struct {
	Name                                  string
	AllowedValue                          []string
	MetadataVariableReadable              bool
	TriggerAuthenticationVariableReadable bool
}

func scalerParameters(t *testing.T, scaler string) map[string]scalerParameter {
	t.Helper()
	type stated struct {
		Scalers []struct {
			Type       string
			Parameters []scalerParameter
		}
	}
	parameters := map[string]scalerParameter{}
	for _, found := range decode[stated](t, read(t, pipetest.Installed(t, install.KEDAScalers, "scalers-schema.json"))).Scalers {
		for _, parameter := range found.Parameters {
			if found.Type == scaler {
				parameters[parameter.Name] = parameter
			}
		}
	}
	return parameters
}
