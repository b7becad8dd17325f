{{/* A Service for a trial server, and a policy that lets only `callers` reach it. */}}
{{- define "threadkeep.trial.access" -}}
---
apiVersion: v1
kind: Service
metadata: {{- include "threadkeep.metadata" . | nindent 2 }}
spec:
  selector: {{- include "threadkeep.selector" . | nindent 4 }}
  ports: [{ port: {{ .port }} }]
{{- if .root.Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "threadkeep.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "threadkeep.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{ port: {{ .port }} }]
      from:
        - podSelector: {{- include "threadkeep.components" (prepend .callers .root) | nindent 12 }}
{{- end }}
{{- end }}
