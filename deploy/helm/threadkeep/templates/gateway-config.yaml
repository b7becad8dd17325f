{{- if has "gateway" .Values.services }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "threadkeep.metadata" (dict "root" $ "name" "gateway") | nindent 2 }}
data:
  config.json: {{ toJson .Values.gateway.config | quote }}
{{- end }}
