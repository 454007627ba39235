{{- if .Values.migration.enabled }}
{{- /* A hook runs before the release's own ConfigMap is made or changed, so it has a copy. */}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "docmesh.metadata" (list . "migrate") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{ include "docmesh.settings" . }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "docmesh.metadata" (list . "migrate") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    metadata:
      labels:
        {{- include "docmesh.componentSelector" (list . "migrate") | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      restartPolicy: Never
      {{- include "docmesh.pod" (dict "root" . "name" "migrate" "own" .Values.migration "target" "slim" "args" (list "migrate") "settings" "migrate") | nindent 6 }}
{{- end }}
