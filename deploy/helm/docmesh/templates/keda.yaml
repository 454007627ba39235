{{- if .Values.keda.enabled }}
{{- $kafka := .Values.config.kafka }}
{{- $mechanism := dig "sasl" "mechanism" "none" $kafka }}
{{- $credentials := list }}
{{- if ne $mechanism "none" }}
{{- $credentials = list (merge (dict "parameter" "username") .Values.secrets.kafkaUsername) (merge (dict "parameter" "password") .Values.secrets.kafkaPassword) }}
{{- end }}
{{- with $files := .Values.tls.kafka }}
{{- range $file, $key := omit $files "secret" }}
{{- $credentials = append $credentials (dict "parameter" $file "name" $files.secret "key" $key) }}
{{- end }}
{{- end }}
{{- with $credentials }}
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "docmesh.metadata" (list $ "kafka") | nindent 2 }}
spec:
  secretTargetRef: {{ toJson . }}
{{- end }}

{{- $inputs := dict "fetcher" (list "task") "classifier" (list "fetched") "ocr" (list "ocr" "ocr_bulk")
  "writer" (list "parsed") "retry-scheduler" (list "retry") "dlq-archiver" (list "dlq") }}
{{- range $name, $stage := .Values.stages }}
{{- $scaling := $stage.autoscaling }}
{{- if $scaling.enabled }}
{{- if gt (int $scaling.min) (int $scaling.max) }}
{{- fail (printf "stages.%s.autoscaling.min is above its max" $name) }}
{{- end }}
{{- if and (hasKey $inputs $name) (gt (int $scaling.max) (int $kafka.partitions)) }}
{{- fail (printf "stages.%s.autoscaling.max is above config.kafka.partitions (%v), where KEDA stops: a further replica would get no partition" $name $kafka.partitions) }}
{{- end }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "docmesh.metadata" (list $ $name) | nindent 2 }}
spec:
  scaleTargetRef: {name: {{ include "docmesh.name" $ }}-{{ $name }}}
  minReplicaCount: {{ $scaling.min }}
  maxReplicaCount: {{ $scaling.max }}
  {{- if eq (int $scaling.min) 0 }}
  {{- /* These two govern only the step to and from zero. */}}
  pollingInterval: {{ $.Values.keda.pollingInterval }}
  cooldownPeriod: {{ $.Values.keda.scaleDownAfter }}
  {{- end }}
  advanced:
    horizontalPodAutoscalerConfig:
      {{- /* KEDA's own choice adds a prefix, which may pass 63 characters. */}}
      name: {{ include "docmesh.name" $ }}-{{ $name }}
      behavior: {scaleDown: {stabilizationWindowSeconds: {{ $.Values.keda.scaleDownAfter }}}}
  triggers:
    {{- range get $inputs $name | default list }}
    - type: kafka
      metadata:
        bootstrapServers: {{ quote $kafka.brokers }}
        consumerGroup: {{ get $kafka.groups (replace "-" "_" $name) | quote }}
        topic: {{ get $kafka.topics . | quote }}
        lagThreshold: {{ int $scaling.lag | quote }}
        {{- /* A group with no commit reads from the start. KEDA's default would not see that backlog. */}}
        offsetResetPolicy: earliest
        {{- /* Finished work behind one slow message looks like lag, and more replicas would not clear it. */}}
        excludePersistentLag: "true"
        tls: {{ ternary "enable" "disable" (or (hasKey $.Values.tls "kafka") (dig "tls" "enabled" false $kafka)) }}
        sasl: {{ get (dict "none" "none" "PLAIN" "plaintext" "SCRAM-SHA-256" "scram_sha256" "SCRAM-SHA-512" "scram_sha512") $mechanism }}
      {{- if $credentials }}
      authenticationRef: {name: {{ include "docmesh.name" $ }}-kafka}
      {{- end }}
    {{- else }}
    - type: cpu
      metricType: Utilization
      metadata: {value: {{ int $scaling.cpuPercent | quote }}}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
