apiVersion: v1
kind: Service
metadata:
  {{- include "docmesh.metadata" (list . "gateway") | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  ports:
    - {name: api, port: {{ .Values.service.port }}, targetPort: api}
  selector:
    {{- include "docmesh.componentSelector" (list . "gateway") | nindent 4 }}
