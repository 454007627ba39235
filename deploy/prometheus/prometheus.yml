# For docker-compose.yml. Each service's name resolves to all of its replicas.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml

scrape_configs:
  - job_name: docmesh
    dns_sd_configs:
      - names: [gateway, fetcher, classifier, ocr, ocr-gpu, writer, retry-scheduler, dlq-archiver]
        type: A
        port: 9090
        refresh_interval: 15s
