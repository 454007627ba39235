# promtool test rules rules_test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a pipeline that keeps up, with OCR scaled to zero, is quiet
    interval: 1m
    input_series:
      - {series: 'docmesh_ready{stage="retry-scheduler"}', values: '1x60'}
      - {series: 'docmesh_ready{stage="fetcher"}', values: '1x60'}
      - {series: 'docmesh_dependency_up{dependency="S3"}', values: '1x20 0 1x40'}
      - {series: 'docmesh_backlog_readable{source="Kafka"}', values: '1x60'}
      - {series: 'docmesh_partition_lag{stage="ocr", topic="doc-ocr", partition="0"}', values: '0x60'}
      - {series: 'docmesh_partition_committed_offset{stage="ocr", topic="doc-ocr", partition="0"}', values: '7x60'}
      - {series: 'docmesh_partition_lag{stage="retry-scheduler", topic="doc-retry", partition="0"}', values: '0x60'}
      - {series: 'docmesh_partition_lag{stage="fetcher", topic="doc-task", partition="0"}', values: '50x60'}
      - {series: 'docmesh_partition_committed_offset{stage="fetcher", topic="doc-task", partition="0"}', values: '0+600x60'}
      - {series: 'docmesh_dead_letters_open', values: '0x60'}
      - {series: 'docmesh_dead_letter_newest_age_seconds', values: '0x60'}
      - {series: 'docmesh_oldest_task_age_seconds', values: '5x60'}
      - {series: 'docmesh_partition_oldest_age_seconds{stage="ocr", topic="doc-ocr", partition="0"}', values: '0x60'}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 21m
        exp_samples: []
      - expr: ALERTS{alertstate="firing"}
        eval_time: 60m
        exp_samples: []

  - name: lag is held against its own partition's rate, and not added up over exporters
    interval: 1m
    input_series:
      - {series: 'docmesh_partition_lag{stage="ocr", topic="doc-ocr", partition="0", instance="a"}', values: '900x40'}
      - {series: 'docmesh_partition_lag{stage="ocr", topic="doc-ocr", partition="0", instance="b"}', values: '900x40'}
      - {series: 'docmesh_partition_committed_offset{stage="ocr", topic="doc-ocr", partition="0", instance="a"}', values: '0+100x40'}
      - {series: 'docmesh_partition_committed_offset{stage="ocr", topic="doc-ocr", partition="0", instance="b"}', values: '0+100x40'}
      - {series: 'docmesh_partition_lag{stage="ocr", topic="doc-ocr", partition="1", instance="a"}', values: '900x40'}
      - {series: 'docmesh_partition_committed_offset{stage="ocr", topic="doc-ocr", partition="1", instance="a"}', values: '100000+80x40'}
      - {series: 'docmesh_partition_committed_offset{stage="ocr", topic="doc-ocr", partition="1", instance="b"}', values: '100090+80x19 stale'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshLagHigh", alertstate="firing"}
        eval_time: 9m
        exp_samples: []
      - expr: ALERTS{alertname="DocmeshLagHigh", alertstate="firing"}
        eval_time: 19m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshLagHigh", alertstate="firing", severity="warning", stage="ocr", topic="doc-ocr", partition="1"}', value: 1}
      - expr: ALERTS{alertname="DocmeshOffsetStuck", alertstate="firing"}
        eval_time: 40m
        exp_samples: []
      - expr: ALERTS{alertname="DocmeshLagHigh", alertstate="firing"}
        eval_time: 40m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshLagHigh", alertstate="firing", severity="warning", stage="ocr", topic="doc-ocr", partition="1"}', value: 1}

  - name: an offset is stuck only while there is work behind it
    interval: 1m
    input_series:
      - {series: 'docmesh_partition_lag{stage="ocr", topic="doc-ocr", partition="0"}', values: '3x30'}
      - {series: 'docmesh_partition_committed_offset{stage="ocr", topic="doc-ocr", partition="0"}', values: '0+10x5 50x20 53x4'}
      - {series: 'docmesh_partition_lag{stage="ocr", topic="doc-ocr", partition="1"}', values: '0x20 1x10'}
      - {series: 'docmesh_partition_committed_offset{stage="ocr", topic="doc-ocr", partition="1"}', values: '50x31'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshOffsetStuck", alertstate="firing"}
        eval_time: 15m
        exp_samples: []
      - expr: ALERTS{alertname="DocmeshOffsetStuck", alertstate="firing"}
        eval_time: 25m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshOffsetStuck", alertstate="firing", severity="critical", stage="ocr", topic="doc-ocr", partition="0"}', value: 1}
      - expr: ALERTS{alertname="DocmeshOffsetStuck", alertstate="firing"}
        eval_time: 28m
        exp_samples: []

  - name: dead letters are news for a quarter of an hour, once for each pipeline
    interval: 1m
    input_series:
      - {series: 'docmesh_dead_letters_open{namespace="x", instance="a"}', values: '0x4 2x30'}
      - {series: 'docmesh_dead_letter_newest_age_seconds{namespace="x", instance="a"}', values: '0x4 0+60x30'}
      - {series: 'docmesh_dead_letters_open{namespace="x", instance="b"}', values: '0x4 2x30'}
      - {series: 'docmesh_dead_letter_newest_age_seconds{namespace="x", instance="b"}', values: '0x4 0+60x30'}
      - {series: 'docmesh_dead_letters_open{namespace="y"}', values: '9x35'}
      - {series: 'docmesh_dead_letter_newest_age_seconds{namespace="y"}', values: '5000+60x35'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshNewDeadLetters", alertstate="firing"}
        eval_time: 4m
        exp_samples: []
      - expr: ALERTS{alertname="DocmeshNewDeadLetters", alertstate="firing"}
        eval_time: 5m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshNewDeadLetters", alertstate="firing", severity="warning", namespace="x"}', value: 1}
      - expr: ALERTS{alertname="DocmeshNewDeadLetters", alertstate="firing"}
        eval_time: 25m
        exp_samples: []

  - name: retries grow, or are past counting; a reprocess is no failure
    interval: 1m
    input_series:
      - {series: 'docmesh_retry_depth{namespace="growing", kind="failure"}', values: '0+5x30'}
      - {series: 'docmesh_retry_depth{namespace="full", kind="failure"}', values: '100000x30'}
      - {series: 'docmesh_retry_depth{namespace="draining", kind="failure"}', values: '500-5x30'}
      - {series: 'docmesh_retry_depth{namespace="reprocess", kind="restart"}', values: '0+1000x30'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshRetriesGrowing", alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshRetriesGrowing", alertstate="firing", severity="warning", namespace="growing"}', value: 1}
          - {labels: 'ALERTS{alertname="DocmeshRetriesGrowing", alertstate="firing", severity="warning", namespace="full"}', value: 1}

  - name: retries that are due are not sent
    interval: 1m
    input_series:
      - {series: 'docmesh_retry_overdue_seconds', values: '0+60x30'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshRetriesOverdue", alertstate="firing"}
        eval_time: 15m
        exp_samples: []
      - expr: ALERTS{alertname="DocmeshRetriesOverdue", alertstate="firing"}
        eval_time: 25m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshRetriesOverdue", alertstate="firing", severity="warning"}', value: 1}

  - name: a storm, but not a few changes to each of many replicas
    interval: 1m
    input_series:
      - {series: 'docmesh_rebalances_total{stage="ocr", kind="lost", instance="a"}', values: '0+1x30'}
      - {series: 'docmesh_rebalances_total{stage="writer", kind="revoked", instance="a"}', values: '0+1x4 4x25'}
      - {series: 'docmesh_rebalances_total{stage="writer", kind="revoked", instance="b"}', values: '0+1x4 4x25'}
      - {series: 'docmesh_rebalances_total{stage="writer", kind="assigned", instance="b"}', values: '0+1x30'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshRebalanceStorm", alertstate="firing"}
        eval_time: 12m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshRebalanceStorm", alertstate="firing", severity="warning", stage="ocr"}', value: 1}

  - name: an outage is one alert for each dependency
    interval: 1m
    input_series:
      - {series: 'docmesh_dependency_up{stage="fetcher", dependency="S3"}', values: '1 0x5 1x5'}
      - {series: 'docmesh_dependency_up{stage="ocr", dependency="S3"}', values: '1 0x5 1x5'}
      - {series: 'docmesh_dependency_up{stage="ocr", dependency="Kafka"}', values: '1x12'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshOutage", alertstate="firing"}
        eval_time: 2m
        exp_samples: []
      - expr: ALERTS{alertname="DocmeshOutage", alertstate="firing"}
        eval_time: 4m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshOutage", alertstate="firing", severity="critical", dependency="S3"}', value: 1}
      - expr: ALERTS{alertname="DocmeshOutage", alertstate="firing"}
        eval_time: 8m
        exp_samples: []

  - name: Redis keeps failing
    interval: 1m
    input_series:
      - {series: 'docmesh_redis_errors_total{namespace="x"}', values: '0+20x20'}
      - {series: 'docmesh_redis_errors_total{namespace="y"}', values: '0 1x20'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshRedisFailing", alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshRedisFailing", alertstate="firing", severity="warning", namespace="x"}', value: 1}

  - name: a stage is missed if it has work, is the scheduler, or is a gateway that was there
    interval: 1m
    input_series:
      - {series: 'docmesh_partition_lag{stage="ocr", topic="doc-ocr", partition="0"}', values: '4x20'}
      - {series: 'docmesh_partition_lag{stage="writer", topic="doc-parsed", partition="0"}', values: '0x20'}
      - {series: 'docmesh_partition_lag{stage="retry-scheduler", topic="doc-retry", partition="0"}', values: '0x20'}
      - {series: 'docmesh_partition_lag{stage="fetcher", topic="doc-task", partition="0"}', values: '9x20'}
      - {series: 'docmesh_ready{stage="fetcher"}', values: '1x20'}
      - {series: 'docmesh_ready{stage="gateway"}', values: '1x3 stale'}
      - {series: 'docmesh_ready{stage="ocr", namespace="other"}', values: '1x20'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshStageAbsent", alertstate="firing"}
        eval_time: 4m
        exp_samples: []
      - expr: ALERTS{alertname="DocmeshStageAbsent", alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshStageAbsent", alertstate="firing", severity="critical", stage="ocr"}', value: 1}
          - {labels: 'ALERTS{alertname="DocmeshStageAbsent", alertstate="firing", severity="critical", stage="retry-scheduler"}', value: 1}
          - {labels: 'ALERTS{alertname="DocmeshStageAbsent", alertstate="firing", severity="critical", stage="gateway"}', value: 1}

  - name: one exporter that gets its answers is enough
    interval: 1m
    input_series:
      - {series: 'docmesh_ready{stage="writer"}', values: '1x40'}
      - {series: 'docmesh_backlog_readable{source="Kafka", instance="a"}', values: '0x40'}
      - {series: 'docmesh_backlog_readable{source="Kafka", instance="b"}', values: '1x20 stale'}
      - {series: 'docmesh_backlog_readable{source="PostgreSQL", instance="a"}', values: '1x40'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshBacklogUnknown", alertstate="firing"}
        eval_time: 20m
        exp_samples: []
      - expr: ALERTS{alertname="DocmeshBacklogUnknown", alertstate="firing"}
        eval_time: 35m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshBacklogUnknown", alertstate="firing", severity="warning"}', value: 1}

  - name: nothing is scraped at all
    interval: 1m
    input_series:
      - {series: 'up', values: '0x20'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshBacklogUnknown", alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshBacklogUnknown", alertstate="firing", severity="warning"}', value: 1}

  - name: a backlog explains an old task
    interval: 1m
    input_series:
      - {series: 'docmesh_oldest_task_age_seconds{instance="a"}', values: '1000+60x40'}
      - {series: 'docmesh_partition_oldest_age_seconds{stage="ocr", topic="doc-ocr", partition="0"}', values: '1000+60x19 0 3 0x20'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshOldTaskAtZeroLag", alertstate="firing"}
        eval_time: 19m
        exp_samples: []
      - expr: ALERTS{alertname="DocmeshOldTaskAtZeroLag", alertstate="firing"}
        eval_time: 35m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshOldTaskAtZeroLag", alertstate="firing", severity="warning"}', value: 1}

  - name: an outcome waits in the outbox
    interval: 1m
    input_series:
      - {series: 'docmesh_outbox_oldest_age_seconds{instance="a"}', values: '0+60x15'}
      - {series: 'docmesh_outbox_oldest_age_seconds{instance="b"}', values: '0+60x15'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshOldOutboxRow", alertstate="firing"}
        eval_time: 5m
        exp_samples: []
      - expr: ALERTS{alertname="DocmeshOldOutboxRow", alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshOldOutboxRow", alertstate="firing", severity="critical"}', value: 1}

  - name: rejections jump against what is usual
    interval: 1m
    input_series:
      - {series: 'docmesh_outcomes_total{namespace="jump", status="SUCCESS"}', values: '0+100x150'}
      - {series: 'docmesh_outcomes_total{namespace="jump", status="REJECTED"}', values: '0+2x120 240+50x30'}
      - {series: 'docmesh_outcomes_total{namespace="usual", status="SUCCESS"}', values: '0+100x150'}
      - {series: 'docmesh_outcomes_total{namespace="usual", status="REJECTED"}', values: '0+50x150'}
      - {series: 'docmesh_outcomes_total{namespace="few", status="SUCCESS"}', values: '0x150'}
      - {series: 'docmesh_outcomes_total{namespace="few", status="REJECTED"}', values: '0x130 3x20'}
      - {series: 'docmesh_outcomes_total{namespace="new", status="SUCCESS"}', values: '0x120 0+10x30'}
      - {series: 'docmesh_outcomes_total{namespace="new", status="REJECTED"}', values: '0x120 0+10x30'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshRejectionsJumped", alertstate="firing"}
        eval_time: 120m
        exp_samples: []
      - expr: ALERTS{alertname="DocmeshRejectionsJumped", alertstate="firing"}
        eval_time: 145m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshRejectionsJumped", alertstate="firing", severity="warning", namespace="jump"}', value: 1}
          - {labels: 'ALERTS{alertname="DocmeshRejectionsJumped", alertstate="firing", severity="warning", namespace="new"}', value: 1}

  - name: a backlog nears the time for which Kafka keeps it
    interval: 1m
    input_series:
      - {series: 'docmesh_topic_retention_seconds{topic="doc-ocr", instance="a"}', values: '10000x30'}
      - {series: 'docmesh_topic_retention_seconds{topic="doc-ocr", instance="b"}', values: '10000x30'}
      - {series: 'docmesh_partition_oldest_age_seconds{stage="ocr", topic="doc-ocr", partition="0"}', values: '7000+60x30'}
      - {series: 'docmesh_partition_oldest_age_seconds{stage="ocr", topic="doc-ocr", partition="1"}', values: '100+60x30'}
      - {series: 'docmesh_partition_oldest_age_seconds{stage="ocr", topic="unlimited", partition="0"}', values: '9000000x30'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshBacklogNearsRetention", alertstate="firing"}
        eval_time: 8m
        exp_samples: []
      - expr: ALERTS{alertname="DocmeshBacklogNearsRetention", alertstate="firing"}
        eval_time: 25m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshBacklogNearsRetention", alertstate="firing", severity="critical", stage="ocr", topic="doc-ocr", partition="0"}', value: 1}

  - name: a backlog nears the size that Kafka keeps
    interval: 1m
    input_series:
      - {series: 'docmesh_topic_retention_bytes{topic="doc-ocr"}', values: '1000000x30'}
      - {series: 'docmesh_partition_lag{stage="ocr", topic="doc-ocr", partition="0"}', values: '900x30'}
      - {series: 'docmesh_partition_start_offset{stage="ocr", topic="doc-ocr", partition="0"}', values: '0+10x30'}
      - {series: 'docmesh_partition_end_offset{stage="ocr", topic="doc-ocr", partition="0"}', values: '1000+10x30'}
      - {series: 'docmesh_partition_lag{stage="ocr", topic="doc-ocr", partition="1"}', values: '100x30'}
      - {series: 'docmesh_partition_start_offset{stage="ocr", topic="doc-ocr", partition="1"}', values: '0+10x30'}
      - {series: 'docmesh_partition_end_offset{stage="ocr", topic="doc-ocr", partition="1"}', values: '1000+10x30'}
      - {series: 'docmesh_partition_lag{stage="ocr", topic="doc-ocr", partition="2"}', values: '1000x30'}
      - {series: 'docmesh_partition_start_offset{stage="ocr", topic="doc-ocr", partition="2"}', values: '0x30'}
      - {series: 'docmesh_partition_end_offset{stage="ocr", topic="doc-ocr", partition="2"}', values: '1000x30'}
    promql_expr_test:
      - expr: ALERTS{alertname="DocmeshBacklogNearsRetention", alertstate="firing"}
        eval_time: 25m
        exp_samples:
          - {labels: 'ALERTS{alertname="DocmeshBacklogNearsRetention", alertstate="firing", severity="critical", stage="ocr", topic="doc-ocr", partition="0"}', value: 1}
