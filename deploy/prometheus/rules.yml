# Every rule keeps the label "namespace", if there is one, so that one Prometheus can watch several pipelines.
# Several replicas export the same backlog, so its gauges are taken by their maximum.
groups:
  - name: docmesh
    rules:
      - record: partition:docmesh_lag:max
        expr: max by (namespace, stage, topic, partition) (docmesh_partition_lag)
      - record: partition:docmesh_committed_offset:max
        expr: max by (namespace, stage, topic, partition) (docmesh_partition_committed_offset)
      - record: partition:docmesh_end_offset:max
        expr: max by (namespace, stage, topic, partition) (docmesh_partition_end_offset)
      - record: partition:docmesh_start_offset:max
        expr: max by (namespace, stage, topic, partition) (docmesh_partition_start_offset)
      # Not rate(): when the replica with the freshest figure goes, the small step back would pass for a reset.
      - record: partition:docmesh_committed_offset:deriv10m
        expr: clamp_min(deriv(partition:docmesh_committed_offset:max[10m]), 0)
      # The share of Kafka's retention time that the first unfinished record has used up.
      - record: partition:docmesh_retention_used:ratio
        expr: |
          max by (namespace, stage, topic, partition) (docmesh_partition_oldest_age_seconds)
            / on (namespace, topic) group_left max by (namespace, topic) (docmesh_topic_retention_seconds)
      - record: namespace:docmesh_failed_retry_depth:max
        expr: max by (namespace) (docmesh_retry_depth{kind="failure"})
      - record: namespace:docmesh_rejected:rate15m
        expr: sum by (namespace) (rate(docmesh_outcomes_total{status="REJECTED"}[15m]))
      - record: namespace:docmesh_read:rate15m
        expr: sum by (namespace) (rate(docmesh_outcomes_total{status=~"SUCCESS|REJECTED"}[15m]))

      - alert: DocmeshLagHigh
        expr: partition:docmesh_lag:max > 600 * partition:docmesh_committed_offset:deriv10m
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.stage }} is more than ten minutes behind on {{ $labels.topic }}/{{ $labels.partition }}."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmeshlaghigh

      - alert: DocmeshOffsetStuck
        expr: |
          partition:docmesh_lag:max > 0
            and changes(partition:docmesh_committed_offset:max[5m]) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.stage }} has work on {{ $labels.topic }}/{{ $labels.partition }}, and its offset does not move."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmeshoffsetstuck

      - alert: DocmeshNewDeadLetters
        expr: |
          max by (namespace) (docmesh_dead_letters_open) > 0
            and min by (namespace) (docmesh_dead_letter_newest_age_seconds) < 900
        labels: {severity: warning}
        annotations:
          summary: "Dead letters arrived in the last 15 minutes, and {{ $value }} are open."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmeshnewdeadletters

      # The depth is counted up to 100,000.
      - alert: DocmeshRetriesGrowing
        expr: |
          namespace:docmesh_failed_retry_depth:max >= 20
            and (delta(namespace:docmesh_failed_retry_depth:max[15m]) > 0 or namespace:docmesh_failed_retry_depth:max >= 100000)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages wait for a retry, and their number is growing."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmeshretriesgrowing

      - alert: DocmeshRetriesOverdue
        expr: max by (namespace) (docmesh_retry_overdue_seconds) > 600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Retries or replays are overdue."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmeshretriesoverdue

      # For each replica, so that a rolling upgrade of many is no storm.
      - alert: DocmeshRebalanceStorm
        expr: |
          avg by (namespace, stage) (
            sum without (kind) (increase(docmesh_rebalances_total{kind!="assigned"}[10m]))
          ) > 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Replicas of the {{ $labels.stage }} keep losing their partitions."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmeshrebalancestorm

      - alert: DocmeshOutage
        expr: min by (namespace, dependency) (docmesh_dependency_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Work is paused, since {{ $labels.dependency }} fails its probe."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmeshoutage

      - alert: DocmeshRedisFailing
        expr: sum by (namespace) (increase(docmesh_redis_errors_total[2m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Redis fails, so work is done without its cache."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmeshredisfailing

      # A stage may scale to zero while it has no work. The gateway is optional, so it counts once it has been seen.
      - alert: DocmeshStageAbsent
        expr: |
          (
            sum by (namespace, stage) (partition:docmesh_lag:max) > 0
            or count by (namespace, stage) (partition:docmesh_lag:max{stage="retry-scheduler"})
            or count by (namespace, stage) (max_over_time(docmesh_ready{stage="gateway"}[6h]))
          ) unless on (namespace, stage) docmesh_ready
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The {{ $labels.stage }} is needed and has no replica."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmeshstageabsent

      - alert: DocmeshBacklogUnknown
        expr: |
          (count by (namespace) (max_over_time(docmesh_ready[6h])) or absent(max_over_time(docmesh_ready[6h])))
            unless on (namespace) min by (namespace) (max by (namespace, source) (docmesh_backlog_readable)) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The backlog is not being reported, so the alerts about it cannot fire."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmeshbacklogunknown

      # A pipeline that keeps up has a message under way now and then, so under a minute counts as no lag.
      - alert: DocmeshOldTaskAtZeroLag
        expr: |
          max by (namespace) (docmesh_oldest_task_age_seconds) > 900
            and max by (namespace) (docmesh_partition_oldest_age_seconds) < 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A task is unfinished, though no stage is behind."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmesholdtaskatzerolag

      - alert: DocmeshOldOutboxRow
        expr: max by (namespace) (docmesh_outbox_oldest_age_seconds) > 300
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Outcomes are stored and not published."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmesholdoutboxrow

      # Ten or more, and ten points above the share of the day before. Without such a day, that share is taken as zero.
      - alert: DocmeshRejectionsJumped
        expr: |
          namespace:docmesh_rejected:rate15m / namespace:docmesh_read:rate15m
            > 0.1 + (
              sum_over_time(namespace:docmesh_rejected:rate15m[1d] offset 1h)
                / sum_over_time(namespace:docmesh_read:rate15m[1d] offset 1h) >= 0
              or 0 * namespace:docmesh_read:rate15m
            )
            and 900 * namespace:docmesh_rejected:rate15m >= 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the documents that were read are rejected, far more than usual."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmeshrejectionsjumped

      # By time; or by size, where Kafka is deleting and the backlog is most of what is left.
      - alert: DocmeshBacklogNearsRetention
        expr: |
          partition:docmesh_retention_used:ratio > 0.75
            or (
              partition:docmesh_lag:max / (partition:docmesh_end_offset:max - partition:docmesh_start_offset:max) > 0.75
                and changes(partition:docmesh_start_offset:max[1h]) > 0
                and on (namespace, topic) docmesh_topic_retention_bytes
            )
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Kafka will soon delete records of {{ $labels.topic }}/{{ $labels.partition }} that the {{ $labels.stage }} has not finished."
          runbook_url: https://github.com/docmesh/docmesh/blob/main/docs/runbook.md#docmeshbacklognearsretention
