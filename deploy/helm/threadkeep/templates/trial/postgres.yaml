{{- if .Values.trial.enabled }}
{{- $callers := list "roles" "registry" "threadstate" "history" "registry-migrate" "threadstate-migrate" "history-migrate" }}
{{- $postgres := dict "root" $ "name" "postgres" "user" 999 "port" 5432 "callers" $callers }}
{{- include "threadkeep.trial.access" $postgres }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "threadkeep.metadata" $postgres | nindent 2 }}
  annotations: { helm.sh/resource-policy: keep }
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: {{ .Values.trial.storage }} }
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "threadkeep.metadata" $postgres | nindent 2 }}
spec:
  # Two servers must never share the volume.
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- include "threadkeep.selector" $postgres | nindent 6 }}
  template:
    metadata:
      labels: {{- include "threadkeep.labels" $postgres | nindent 8 }}
    spec:
      {{- include "threadkeep.restrictedPod" $postgres | nindent 6 }}
      containers:
        - name: postgres
          image: {{ .Values.trial.postgresImage }}
          {{- include "threadkeep.restrictedContainer" . | nindent 10 }}
          # The detail of a failed statement would put message text in the log.
          args: [postgres, --log_error_verbosity=terse]
          env:
            {{- include "threadkeep.fromSecret" (list "POSTGRES_PASSWORD" (printf "%s-trial" .Values.namePrefix) "postgres") | nindent 12 }}
          resources:
            requests: { cpu: 250m, memory: 256Mi }
          readinessProbe:
            exec: { command: [pg_isready, --host=127.0.0.1] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql }
            - { name: socket, mountPath: /var/run/postgresql }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: data, persistentVolumeClaim: { claimName: {{ .Values.namePrefix }}-postgres } }
        - { name: socket, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
{{- end }}
