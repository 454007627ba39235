package deploy

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docmesh/docmesh/libs/broker"
	"github.com/docmesh/docmesh/services/serve"
	"github.com/docmesh/docmesh/tests/harness"
)

// everything switches on all that the chart has.
func everything(t *testing.T) string {
	t.Helper()
	return `
image: {tag: "7", pullSecrets: [{name: registry}]}
config:
  kafka: {sasl: {mechanism: SCRAM-SHA-512}, topics: {task: upstream}, groups: {retry_scheduler: "123"}}
secrets: {kafkaUsername: {name: kafka}, kafkaPassword: {name: kafka}}
tls:
  kafka: {secret: kafka, ca: ca.crt, cert: tls.crt, key: tls.key}
  postgres: {secret: kafka, ca: ca.crt}
  redis: {secret: kafka, ca: ca.crt}
  s3: {secret: kafka, ca: ca.crt}
  gateway: {secret: kafka, cert: tls.crt, key: tls.key}
rulesConfigMap: rules
serviceAccountName: documents
env: [{name: DOCMESH_LOG_LEVEL, value: warn}]
podAnnotations: {team: finance}
stages:
  ocr: {autoscaling: {min: 0}, tolerations: [{key: spot, operator: Exists}], env: [{name: DOCMESH_LOG_LEVEL, value: debug}]}
  writer: {nodeSelector: {zone: a}, affinity: {podAntiAffinity: {}}}
gpu: {enabled: true, runtimeClassName: nvidia}
disruptionBudget: {maxUnavailable: 25%}
keda: {enabled: true}
monitoring: {enabled: true, labels: {release: prometheus}, rules: ` + encode(t, read(t, repository, "deploy/prometheus/rules.yml")) + "}"
}

func TestChartRendersValidManifests(t *testing.T) {
	t.Parallel()
	known, seen := loadSchemas(t), map[string]bool{}
	for name, values := range map[string]string{"docmesh": "", strings.Repeat("long", 13): everything(t)} {
		assert.NotContains(t, output(t, helm(t, values, "lint", "--strict")), "[WARNING]")
		for key, found := range render(t, name, values) {
			kind := found.APIVersion + " " + found.Kind
			require.Contains(t, known, kind)
			assert.NoError(t, known[kind].Validate(found.raw), key)
			assert.LessOrEqual(t, len(found.Metadata.Name), 63)
			if spec, has := found.raw.(map[string]any)["spec"].(map[string]any); has {
				spec["misspelt"] = true
				assert.ErrorContains(t, known[kind].Validate(found.raw), "misspelt", "the check can fail")
			}
			seen[kind] = true
		}
	}
	assert.Len(t, seen, len(known))
}

func TestChartRefusesBadValues(t *testing.T) {
	t.Parallel()
	for values, complaint := range map[string]string{
		"image: {repository: ''}":                                               "/image/repository",
		"stages: {ocr: {replica: 2}}":                                           "replica",
		"config: {postgres: {url: 'postgres://u:secret@db'}}":                   "/config/postgres/url",
		"config: {kafka: {sasl: {mechanism: PLAIN}}}":                           "needs secrets.kafkaUsername.name",
		"tls: {kafka: {secret: kafka, cert: tls.crt}}":                          "/tls/kafka",
		"stages: {writer: {autoscaling: {min: 0}}}":                             "/stages/writer/autoscaling/min",
		"stages: {retry-scheduler: {autoscaling: {min: 0}}}":                    "/stages/retry-scheduler/autoscaling/min",
		"{keda: {enabled: true}, stages: {ocr: {autoscaling: {max: 13}}}}":      "above config.kafka.partitions (12)",
		"{keda: {enabled: true}, stages: {writer: {autoscaling: {min: 1000}}}}": "min is above its max",
	} {
		_, err := harness.Output(helm(t, values, "template", "docmesh"))
		assert.ErrorContains(t, err, complaint, values)
	}
}

func TestChartWiresEveryStage(t *testing.T) {
	t.Parallel()
	plain, full := render(t, "docmesh", ""), render(t, "docmesh", everything(t))
	outside := map[string]map[string]string{
		"docmesh": {"postgres-url": "", "redis-url": "", "token": ""}, "rules": {"order.yaml": ""},
		"kafka": {"kafka-username": "", "kafka-password": "", "ca.crt": "", "tls.crt": "", "tls.key": ""},
	}
	metrics, monitor := full.get(t, "Service docmesh-metrics"), full.get(t, "ServiceMonitor docmesh-metrics")
	assert.Subset(t, metrics.Metadata.Labels, monitor.Spec.Selector["matchLabels"])
	assert.Equal(t, metrics.Spec.Ports[0].Name, monitor.Spec.Endpoints[0].Port)
	for _, stage := range serve.Names {
		deployment := full.get(t, "Deployment docmesh-"+stage).Spec
		labels, container := deployment.Template.Metadata.Labels, deployment.Template.Spec.Containers[0]
		assert.Equal(t, deployment.Selector, full.get(t, "PodDisruptionBudget docmesh-"+stage).Spec.Selector)
		assert.Subset(t, labels, deployment.Selector["matchLabels"])
		assert.Subset(t, labels, metrics.Spec.Selector)
		assert.Equal(t, metrics.Spec.Ports[0].TargetPort, container.Ports[0].Name)
		assert.Equal(t, "/healthz", container.LivenessProbe.HTTPGet.Path, "an outage must not restart it")
		assert.Contains(t, container.Resources.Limits, "memory")

		before := plain.get(t, "Deployment docmesh-"+stage).Spec
		assert.NotNil(t, before.Replicas)
		assert.Nil(t, deployment.Replicas, "an upgrade must not undo KEDA's count")
		assert.NotEqual(t, before.Template.Metadata.Annotations["checksum/settings"], deployment.Template.Metadata.Annotations["checksum/settings"])

		env := full.environment(t, deployment.Template.Spec, outside)
		_, hasToken := env["DOCMESH_TOKEN"]
		assert.Equal(t, stage == "gateway", hasToken, stage)
		assert.Equal(t, stage == "gateway", env["DOCMESH_GATEWAY_TLS_KEY"] != "", stage)
		assert.Equal(t, stage == "ocr", env["DOCMESH_LOG_LEVEL"] == "debug", stage)
		assert.Equal(t, stage == "ocr", container.Resources.Limits["nvidia.com/gpu"] != nil, stage)
	}
	assert.Subset(t, full.get(t, "Deployment docmesh-gateway").Spec.Template.Metadata.Labels, full.get(t, "Service docmesh-gateway").Spec.Selector)

	gpu := full.get(t, "Deployment docmesh-ocr").Spec.Template.Spec
	assert.Equal(t, "example/docmesh:7-ocr-gpu", gpu.Containers[0].Image)
	assert.Equal(t, map[string]string{"nvidia.com/gpu.present": "true"}, gpu.NodeSelector)
	assert.Equal(t, []struct{ Key string }{{"spot"}, {"nvidia.com/gpu"}}, gpu.Tolerations)
	assert.Empty(t, plain.get(t, "Deployment docmesh-ocr").Spec.Template.Spec.NodeSelector)

	// Only other hooks exist when the migration first runs.
	hooks := maps.Clone(full)
	maps.DeleteFunc(hooks, func(_ string, found manifest) bool {
		return found.Metadata.Annotations["helm.sh/hook"] != "pre-install,pre-upgrade"
	})
	hooks.environment(t, hooks.get(t, "Job docmesh-migrate").Spec.Template.Spec, outside)
}

func TestKEDAWatchesWhatEachStageReads(t *testing.T) {
	t.Parallel()
	full, parameters := render(t, "docmesh", everything(t)), scalerParameters(t, "kafka")
	kafka := broker.DefaultConfig()
	kafka.Topics.Task, kafka.Groups.RetryScheduler = "upstream", "123"
	for i, subscription := range kafka.Route().InOrder() {
		name := "docmesh-" + serve.Names[i+1]
		scaled := full.get(t, "ScaledObject "+name).Spec
		assert.Equal(t, name, scaled.ScaleTargetRef.Name)
		assert.LessOrEqual(t, scaled.MaxReplicaCount, kafka.Partitions)
		require.Len(t, scaled.Triggers, len(subscription.Topics))
		for i, trigger := range scaled.Triggers {
			assert.Subset(t, trigger.Metadata, map[string]string{
				"topic": subscription.Topics[i], "consumerGroup": subscription.Group, "bootstrapServers": "kafka:9092",
				"offsetResetPolicy": "earliest", "excludePersistentLag": "true", "tls": "enable", "sasl": "scram_sha512",
			})
			for name, value := range trigger.Metadata {
				assert.True(t, parameters[name].MetadataVariableReadable, name)
				if allowed := parameters[name].AllowedValue; len(allowed) > 0 {
					assert.Contains(t, allowed, value)
				}
			}
			credentials := full.get(t, "TriggerAuthentication "+trigger.AuthenticationRef.Name).Spec.SecretTargetRef
			assert.Len(t, credentials, 5)
			for _, credential := range credentials {
				assert.True(t, parameters[credential.Parameter].TriggerAuthenticationVariableReadable, credential.Parameter)
			}
		}
	}
	assert.Zero(t, full.get(t, "ScaledObject docmesh-ocr").Spec.MinReplicaCount)
	assert.Equal(t, "cpu", full.get(t, "ScaledObject docmesh-gateway").Spec.Triggers[0].Type)
	open := render(t, "docmesh", "keda: {enabled: true}").get(t, "ScaledObject docmesh-writer").Spec.Triggers[0]
	assert.Subset(t, open.Metadata, map[string]string{"tls": "disable", "sasl": "none"})
	assert.Empty(t, open.AuthenticationRef.Name)
}

func TestChartCommandsRunThePipeline(t *testing.T) {
	t.Parallel()
	servers := ownServers(t)
	secrets := map[string]map[string]string{"docmesh": {
		"postgres-url": servers["DOCMESH_POSTGRES_URL"], "redis-url": servers["DOCMESH_REDIS_URL"], "token": "a-token-for-the-chart",
		"s3-access-key": servers["AWS_ACCESS_KEY_ID"], "s3-secret-key": servers["AWS_SECRET_ACCESS_KEY"],
	}}
	// All else goes through the chart's values. The large number must not come out in a float's notation.
	config := map[string]any{"reader": map[string]any{"memory_bytes": 3 << 30}}
	for _, setting := range allSettings() {
		if value, isSet := servers[setting.Variable]; isSet && !strings.HasSuffix(setting.Path, ".url") {
			setPath(config, strings.Split(setting.Path, "."), value)
		}
	}
	setPath(config, []string{"kafka", "partitions"}, 2)
	rendered := render(t, "docmesh", fmt.Sprintf(
		"{config: %s, env: [{name: AWS_REGION, value: %s}], secrets: {s3AccessKey: {name: docmesh}, s3SecretKey: {name: docmesh}}}",
		encode(t, config), servers["AWS_REGION"]))
	var stages []process
	for _, name := range serve.Names {
		stages = append(stages, rendered.process(t, "Deployment docmesh-"+name, secrets))
	}
	checkPipeline(t, secrets["docmesh"]["token"], rendered.process(t, "Job docmesh-migrate", secrets), stages...)
}

func setPath(tree map[string]any, path []string, value any) {
	for _, key := range path[:len(path)-1] {
		if tree[key] == nil {
			tree[key] = map[string]any{}
		}
		tree = tree[key].(map[string]any)
	}
	tree[path[len(path)-1]] = value
}
