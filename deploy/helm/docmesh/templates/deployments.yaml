{{- range $name, $stage := .Values.stages }}
{{- $component := list $ $name }}
{{- $target := get (dict "gateway" "parser" "classifier" "parser" "ocr" "ocr") $name | default "slim" }}
{{- $gpu := and (eq $name "ocr") $.Values.gpu.enabled }}
{{- if $gpu }}
{{- $target = "ocr-gpu" }}
{{- $tolerations := concat ($stage.tolerations | default list) $.Values.gpu.tolerations }}
{{- $stage = set (mergeOverwrite (deepCopy $stage) $.Values.gpu) "tolerations" $tolerations }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "docmesh.metadata" $component | nindent 2 }}
spec:
  {{- if not (and $.Values.keda.enabled $stage.autoscaling.enabled) }}
  replicas: {{ $stage.replicas }}
  {{- end }}
  {{- if $gpu }}
  {{- /* A new pod would wait for ever for the card that an old one holds. */}}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
  {{- end }}
  selector:
    matchLabels:
      {{- include "docmesh.componentSelector" $component | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "docmesh.componentSelector" $component | nindent 8 }}
      {{- /* Settings are read at start, so a change must replace the pods. */}}
      annotations: {{ set (deepCopy $.Values.podAnnotations) "checksum/settings" (toYaml $.Values.config | sha256sum) | toJson }}
    spec:
      terminationGracePeriodSeconds: {{ $.Values.terminationGracePeriodSeconds }}
      {{- include "docmesh.pod" (dict "root" $ "name" $name "own" $stage "target" $target "args" (list "serve" $name) "settings" "settings") | nindent 6 }}
          ports:
            - {name: admin, containerPort: 9090}
            {{- if eq $name "gateway" }}
            - {name: api, containerPort: 8080}
          {{- /* Calls keep coming until every node has heard that the pod is going. */}}
          lifecycle: {preStop: {sleep: {seconds: 5}}}
            {{- end }}
          {{- /* An outage makes a pod unready but never restarts it, so only readiness asks /readyz. */}}
          startupProbe: {httpGet: {path: /healthz, port: admin}, periodSeconds: 2, failureThreshold: 150}
          livenessProbe: {httpGet: {path: /healthz, port: admin}, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: admin}, periodSeconds: 5, timeoutSeconds: 5}
{{- end }}
