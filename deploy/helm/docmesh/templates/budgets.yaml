{{- if .Values.disruptionBudget.enabled }}
{{- range $name, $_ := .Values.stages }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "docmesh.metadata" (list $ $name) | nindent 2 }}
spec:
  maxUnavailable: {{ toJson $.Values.disruptionBudget.maxUnavailable }}
  {{- /* In an outage every pod is unready, which must not stop a node from draining. */}}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "docmesh.componentSelector" (list $ $name) | nindent 6 }}
{{- end }}
{{- end }}
