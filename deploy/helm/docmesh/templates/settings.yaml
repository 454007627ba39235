{{- $secrets := .Values.secrets }}
{{- if and (ne (dig "sasl" "mechanism" "none" .Values.config.kafka) "none") (not (and $secrets.kafkaUsername.name $secrets.kafkaPassword.name)) }}
{{- fail "config.kafka.sasl.mechanism needs secrets.kafkaUsername.name and secrets.kafkaPassword.name" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "docmesh.metadata" (list . "settings") | nindent 2 }}
{{ include "docmesh.settings" . }}
