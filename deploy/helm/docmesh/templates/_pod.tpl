{{/*
The pod of a stage or of the migration. It takes root; name; own, its values; target, its image;
args; and settings, the component whose ConfigMap it reads. The container comes last, for the caller to add to.
*/}}
{{- define "docmesh.pod" -}}
{{- $values := .root.Values -}}
{{- $tls := ternary $values.tls (omit $values.tls "gateway") (eq .name "gateway") -}}
{{- $rules := and $values.rulesConfigMap (has .name (list "gateway" "writer")) -}}
automountServiceAccountToken: false
{{- /* A Service's variables would begin with DOCMESH_, as the settings do. */}}
enableServiceLinks: false
securityContext: {{ toJson $values.podSecurityContext }}
{{- with $values.serviceAccountName }}
serviceAccountName: {{ quote . }}
{{- end }}
{{- with $values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- range $key, $value := pick .own "nodeSelector" "tolerations" "affinity" "runtimeClassName" }}
{{- with $value }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
volumes:
  - name: settings
    configMap: {name: {{ include "docmesh.name" .root }}-{{ .settings }}}
  - name: scratch
    emptyDir: {sizeLimit: {{ quote .own.scratch }}}
  {{- if $rules }}
  - name: rules
    configMap: {name: {{ quote $values.rulesConfigMap }}}
  {{- end }}
  {{- range $server, $files := $tls }}
  - name: tls-{{ $server }}
    secret:
      secretName: {{ quote $files.secret }}
      items:
        {{- range $file, $key := omit $files "secret" }}
        - {key: {{ quote $key }}, path: {{ $file }}.pem}
        {{- end }}
  {{- end }}
containers:
  - name: docmesh
    image: {{ printf "%s:%s-%s" $values.image.repository ($values.image.tag | default .root.Chart.AppVersion) .target | quote }}
    imagePullPolicy: {{ $values.image.pullPolicy }}
    args: {{ toJson .args }}
    resources: {{ toJson .own.resources }}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    volumeMounts:
      - {name: settings, mountPath: /etc/docmesh/settings, readOnly: true}
      - {name: scratch, mountPath: /tmp}
      {{- if $rules }}
      - {name: rules, mountPath: /etc/docmesh/rules, readOnly: true}
      {{- end }}
      {{- range $server, $_ := $tls }}
      - {name: tls-{{ $server }}, mountPath: /etc/docmesh/tls-{{ $server }}, readOnly: true}
      {{- end }}
    env:
      - {name: DOCMESH_CONFIG, value: /etc/docmesh/settings/docmesh.yaml}
      {{- /* Without it, a pod with no CPU limit would start a worker for each of the node's processors. */}}
      - name: GOMAXPROCS
        valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
      {{- if $rules }}
      - {name: DOCMESH_RULES, value: /etc/docmesh/rules}
      {{- end }}
      {{- range $server, $files := $tls }}
      {{- range $file, $_ := omit $files "secret" }}
      - {name: DOCMESH_{{ upper $server }}_TLS_{{ upper $file }}, value: /etc/docmesh/tls-{{ $server }}/{{ $file }}.pem}
      {{- end }}
      {{- end }}
      {{- $variables := dict "postgresUrl" "DOCMESH_POSTGRES_URL" "redisUrl" "DOCMESH_REDIS_URL" "token" "DOCMESH_TOKEN"
        "s3AccessKey" "AWS_ACCESS_KEY_ID" "s3SecretKey" "AWS_SECRET_ACCESS_KEY"
        "kafkaUsername" "DOCMESH_KAFKA_SASL_USERNAME" "kafkaPassword" "DOCMESH_KAFKA_SASL_PASSWORD" }}
      {{- range $secret, $reference := ternary $values.secrets (omit $values.secrets "token") (eq .name "gateway") }}
      {{- if $reference.name }}
      - name: {{ get $variables $secret }}
        valueFrom: {secretKeyRef: {{ toJson $reference }}}
      {{- end }}
      {{- end }}
      {{- /* A name may stand only once, so the stage's own replaces the common one. */}}
      {{- $extra := dict }}
      {{- range concat $values.env (.own.env | default list) }}
      {{- $_ := set $extra .name . }}
      {{- end }}
      {{- range $extra }}
      - {{ toJson . }}
      {{- end }}
{{- end }}

{{- define "docmesh.settings" -}}
data:
  docmesh.yaml: |
    {{- toYaml .Values.config | nindent 4 }}
{{- end }}
