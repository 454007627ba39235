# The images are REPOSITORY:TAG-TARGET, for the targets of deploy/Dockerfile.
image:
  repository: "" # Required: where you pushed them.
  tag: "" # The chart's appVersion unless set.
  pullPolicy: IfNotPresent
  pullSecrets: []

# docmesh's settings file: any key of docs/configuration.md but the secrets and the TLS files.
config:
  kafka:
    brokers: "" # Required.
    # KEDA needs these as well, so the chart states them.
    partitions: 12
    topics: {task: doc-task, fetched: doc-fetched, ocr: doc-ocr, ocr_bulk: doc-ocr-bulk, parsed: doc-parsed, retry: doc-retry, dlq: doc-dlq}
    groups:
      fetcher: docmesh-fetcher
      classifier: docmesh-classifier
      ocr: docmesh-ocr
      writer: docmesh-writer
      retry_scheduler: docmesh-retry-scheduler
      dlq_archiver: docmesh-dlq-archiver
  s3:
    bucket: "" # Required.

# Keys of Secrets that you create before the release. One without a name is left unset.
secrets:
  postgresUrl: {name: docmesh, key: postgres-url}
  redisUrl: {name: docmesh, key: redis-url}
  token: {name: docmesh, key: token} # Only the gateway gets it.
  s3AccessKey: {name: "", key: s3-access-key} # Not needed if the service account has a role.
  s3SecretKey: {name: "", key: s3-secret-key}
  kafkaUsername: {name: "", key: kafka-username} # With config.kafka.sasl.mechanism.
  kafkaPassword: {name: "", key: kafka-password}

# PEM files from Secrets, for kafka, postgres, redis, s3 and gateway. ca, cert and key name keys of the Secret:
#   kafka: {secret: kafka-client, ca: ca.crt, cert: tls.crt, key: tls.key}
#   gateway: {secret: docmesh-tls, cert: tls.crt, key: tls.key}
tls: {}

# A ConfigMap of rule files, if you have your own.
rulesConfigMap: ""

# An existing service account, or the namespace's default. Its API token is not mounted.
serviceAccountName: ""

# Variables for every pod, as in a container: AWS_REGION, OTEL_EXPORTER_OTLP_ENDPOINT.
env: []
podAnnotations: {}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}

# Keep it above config.consumer.shutdown_timeout plus the gateway's five seconds of draining.
terminationGracePeriodSeconds: 35

# Each stage also takes env, nodeSelector, tolerations and affinity.
#   replicas       without KEDA; with it, autoscaling.min to autoscaling.max
#   scratch        the size of /tmp, which holds files being read
#   lag            messages waiting for each replica
# A stage runs a worker for each processor that it requests. A worker may hold reader.memory_bytes (4 GiB), so
# the memory limits leave room for that: docmesh then fails one document, where the kernel would end the pod.
stages:
  gateway:
    replicas: 2
    scratch: 66Gi # A limit, not a reservation: 64 transfers of the largest file, and the files kept for page images.
    resources: {requests: {cpu: 500m, memory: 256Mi}, limits: {memory: 5Gi}}
    autoscaling: {enabled: true, min: 2, max: 6, cpuPercent: 80}
  fetcher:
    replicas: 1
    scratch: 1Gi
    resources: {requests: {cpu: 250m, memory: 128Mi}, limits: {memory: 1Gi}}
    autoscaling: {enabled: true, min: 1, max: 4, lag: 2000}
  classifier:
    replicas: 1
    scratch: 16Gi
    resources: {requests: {cpu: 2, memory: 1Gi}, limits: {memory: 10Gi}}
    autoscaling: {enabled: true, min: 1, max: 12, lag: 500}
  ocr:
    replicas: 1
    scratch: 16Gi
    resources: {requests: {cpu: 2, memory: 2Gi}, limits: {memory: 9Gi}}
    autoscaling: {enabled: true, min: 1, max: 12, lag: 50}
  writer:
    replicas: 1
    scratch: 1Gi
    resources: {requests: {cpu: 500m, memory: 256Mi}, limits: {memory: 4Gi}}
    autoscaling: {enabled: true, min: 1, max: 4, lag: 2000}
  retry-scheduler:
    replicas: 1
    scratch: 1Gi
    resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 512Mi}}
    autoscaling: {enabled: true, min: 1, max: 2, lag: 5000}
  dlq-archiver:
    replicas: 1
    scratch: 1Gi
    resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 512Mi}}
    autoscaling: {enabled: true, min: 1, max: 2, lag: 5000}

# Runs OCR from the ocr-gpu image, with these values laid over stages.ocr.
gpu:
  enabled: false
  runtimeClassName: ""
  nodeSelector: {nvidia.com/gpu.present: "true"} # Helm merges yours with this: set it to null to drop it.
  tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
  resources: {requests: {cpu: 4, memory: 5Gi}, limits: {memory: 20Gi, nvidia.com/gpu: 1}}

# `docmesh migrate`, before each install and upgrade. It also takes env, nodeSelector, tolerations and affinity.
migration:
  enabled: true
  scratch: 64Mi
  resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 512Mi}}

service:
  type: ClusterIP
  port: 8080
  annotations: {}

disruptionBudget:
  enabled: true
  maxUnavailable: 1

keda:
  enabled: false
  pollingInterval: 15
  # Seconds that lag must stay low before replicas go, since each change is a rebalance.
  scaleDownAfter: 300

# For the Prometheus Operator.
monitoring:
  enabled: false
  interval: 30s
  labels: {} # Those that your Prometheus selects.
  rules: "" # --set-file monitoring.rules=deploy/prometheus/rules.yml
