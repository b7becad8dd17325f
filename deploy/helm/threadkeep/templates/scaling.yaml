{{- define "threadkeep.scaling" -}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "threadkeep.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "threadkeep.selector" . | nindent 6 }}
{{- if .settings.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "threadkeep.metadata" . | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ .fullName }} }
  {{- with .settings.autoscaling }}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ .cpuPercent }} }
  {{- end }}
{{- end }}
{{- end }}

{{- include "threadkeep.eachService" (list $ "threadkeep.scaling") }}
