apiVersion: v1
kind: Service
metadata:
  {{- include "docmesh.metadata" (list . "metrics") | nindent 2 }}
spec:
  clusterIP: None
  {{- /* Metrics matter most in an outage, when no pod is ready. */}}
  publishNotReadyAddresses: true
  ports:
    - {name: admin, port: 9090, targetPort: admin}
  selector:
    {{- include "docmesh.selector" . | nindent 4 }}
{{- if .Values.monitoring.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "docmesh.metadata" (list . "metrics") | nindent 2 }}
    {{- range $label, $value := .Values.monitoring.labels }}
    {{ quote $label }}: {{ quote $value }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "docmesh.componentSelector" (list . "metrics") | nindent 6 }}
  endpoints:
    - {port: admin, path: /metrics, interval: {{ .Values.monitoring.interval }}}
{{- with .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "docmesh.metadata" (list $ "alerts") | nindent 2 }}
    {{- range $label, $value := $.Values.monitoring.labels }}
    {{ quote $label }}: {{ quote $value }}
    {{- end }}
spec:
  {{- nindent 2 . }}
{{- end }}
{{- end }}
