{{/* Short enough for the longest suffix within 63 characters. */}}
{{- define "docmesh.name" -}}
{{ ternary .Release.Name (printf "%s-docmesh" .Release.Name) (contains "docmesh" .Release.Name) | trunc 47 | trimSuffix "-" }}
{{- end }}

{{- define "docmesh.selector" -}}
app.kubernetes.io/name: docmesh
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Takes the root and a component. */}}
{{- define "docmesh.componentSelector" -}}
{{ include "docmesh.selector" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* Takes the root and a component. */}}
{{- define "docmesh.metadata" -}}
{{- $root := first . -}}
name: {{ include "docmesh.name" $root }}-{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "docmesh.componentSelector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
  helm.sh/chart: {{ $root.Chart.Name }}-{{ $root.Chart.Version }}
{{- end }}
