# The whole system on one machine: make secrets && docker compose up --build --wait
# docs/deployment.md has the profiles and the ports.
name: docmesh

x-settings: &settings
  DOCMESH_KAFKA_BROKERS: kafka:19092
  DOCMESH_POSTGRES_URL: postgres://docmesh:${POSTGRES_PASSWORD:?run make secrets}@postgres:5432/docmesh?sslmode=disable
  DOCMESH_REDIS_URL: redis://:${REDIS_PASSWORD:?run make secrets}@redis:6379
  DOCMESH_S3_ENDPOINT: http://s3:8333
  DOCMESH_S3_BUCKET: documents
  AWS_ACCESS_KEY_ID: &access-key ${S3_ACCESS_KEY:?run make secrets}
  AWS_SECRET_ACCESS_KEY: &secret-key ${S3_SECRET_KEY:?run make secrets}
  AWS_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"
  OTEL_EXPORTER_OTLP_ENDPOINT: ${TRACES_URL:-}

x-build: &build
  context: .
  dockerfile: deploy/Dockerfile
  target: slim
  args: [HF_ENDPOINT]

x-checks: &checks
  interval: 10s
  timeout: 10s
  start_period: 5m
  start_interval: 2s

x-server: &server
  restart: unless-stopped
  logging: {driver: local} # The default driver never rotates, and each message is a line.

x-docmesh: &docmesh
  <<: *server
  build: *build
  environment: *settings
  env_file: [{path: docmesh.env, required: false}]
  read_only: true
  volumes: [/tmp] # Downloads go here. A volume without a name is one replica's own.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-service: &service
  <<: *docmesh
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  stop_grace_period: 35s # Above consumer.shutdown_timeout.
  healthcheck:
    <<: *checks
    test: [CMD, curl, --fail-with-body, --silent, --show-error, --noproxy, "*", "http://127.0.0.1:9090/readyz"]

services:
  migrate:
    <<: *docmesh
    command: [migrate]
    restart: "no"
    depends_on:
      kafka: {condition: service_healthy}
      postgres: {condition: service_healthy}
      s3: {condition: service_healthy}

  gateway:
    <<: *service
    build: {<<: *build, target: parser}
    command: [serve, gateway]
    environment:
      <<: *settings
      DOCMESH_TOKEN: ${DOCMESH_TOKEN:?run make secrets}
    ports: ["127.0.0.1:${GATEWAY_HOST_PORT:-8080}:8080"]

  fetcher:
    <<: *service
    command: [serve, fetcher]

  classifier:
    <<: *service
    build: {<<: *build, target: parser}
    command: [serve, classifier]

  ocr:
    <<: *service
    build: {<<: *build, target: ocr}
    command: [serve, ocr]

  ocr-gpu:
    <<: *service
    profiles: [gpu]
    build: {<<: *build, target: ocr-gpu}
    command: [serve, ocr]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  writer:
    <<: *service
    command: [serve, writer]

  retry-scheduler:
    <<: *service
    command: [serve, retry-scheduler]

  dlq-archiver:
    <<: *service
    command: [serve, dlq-archiver]

  kafka:
    <<: *server
    image: apache/kafka:4.3.1
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:${KAFKA_HOST_PORT:-9092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    ports: ["127.0.0.1:${KAFKA_HOST_PORT:-9092}:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *checks
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 1m # Each check starts a JVM.
      timeout: 30s

  postgres:
    <<: *server
    image: postgres:18.6
    # A failed statement's details can quote a document.
    command: [postgres, -c, max_connections=300, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: docmesh
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make secrets}
    ports: ["127.0.0.1:${POSTGRES_HOST_PORT:-5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql"]
    shm_size: 256mb
    healthcheck:
      <<: *checks
      # Over TCP, since the server that only sets up a new database answers on the socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, docmesh]

  redis:
    <<: *server
    image: redis:7.2.11
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?run make secrets}", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru, --save, ""]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make secrets}
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  s3:
    <<: *server
    image: chrislusf/seaweedfs:4.18
    # The filer and the volume server ask for no credentials, so they listen inside this container alone.
    command:
      - server
      - -s3
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -master.telemetry=false
      - -master.volumePreallocate=false
    environment:
      AWS_ACCESS_KEY_ID: *access-key
      AWS_SECRET_ACCESS_KEY: *secret-key
    ports: ["127.0.0.1:${S3_HOST_PORT:-8333}:8333"]
    volumes: ["s3:/data"]
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  prometheus:
    <<: *server
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:${PROMETHEUS_HOST_PORT:-9090}:9090"]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *server
    profiles: [monitoring]
    image: grafana/grafana:12.3.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run make secrets}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    ports: ["127.0.0.1:${GRAFANA_HOST_PORT:-3000}:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

  jaeger:
    <<: *server
    profiles: [monitoring]
    image: jaegertracing/all-in-one:1.75.0
    environment:
      COLLECTOR_OTLP_HTTP_HOST_PORT: 0.0.0.0:4318
      MEMORY_MAX_TRACES: 20000
    ports: ["127.0.0.1:${JAEGER_HOST_PORT:-16686}:16686"]
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:14269/"]

volumes:
  kafka:
  postgres:
  s3:
  prometheus:
  grafana:
