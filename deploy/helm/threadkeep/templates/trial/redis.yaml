{{- if .Values.trial.enabled }}
{{- $redis := dict "root" $ "name" "redis" "user" 999 "port" 6379 "callers" (list "gateway") }}
{{- include "threadkeep.trial.access" $redis }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "threadkeep.metadata" $redis | nindent 2 }}
spec:
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- include "threadkeep.selector" $redis | nindent 6 }}
  template:
    metadata:
      labels: {{- include "threadkeep.labels" $redis | nindent 8 }}
    spec:
      {{- include "threadkeep.restrictedPod" $redis | nindent 6 }}
      containers:
        - name: redis
          image: {{ .Values.trial.redisImage }}
          {{- include "threadkeep.restrictedContainer" . | nindent 10 }}
          command: [sh, -c, exec valkey-server --save "" --requirepass "$PASSWORD"]
          env:
            {{- include "threadkeep.fromSecret" (list "PASSWORD" (printf "%s-trial" .Values.namePrefix) "redis") | nindent 12 }}
          resources:
            requests: { cpu: 100m, memory: 64Mi }
          readinessProbe:
            tcpSocket: { port: 6379 }
{{- end }}
