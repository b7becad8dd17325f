{{- if .Values.trial.enabled }}
{{- $secret := printf "%s-trial" .Values.namePrefix }}
{{- $job := dict "root" $ "name" "roles" }}
{{- /* Any gRPC service's image has the command. */}}
{{- $image := dict "root" $ "name" "registry" "settings" .Values.registry }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Values.namePrefix }}-roles-{{ include "threadkeep.jobSuffix" $image }}
  labels: {{- include "threadkeep.labels" $job | nindent 4 }}
spec:
  template:
    metadata:
      labels: {{- include "threadkeep.labels" $job | nindent 8 }}
    spec:
      {{- include "threadkeep.restrictedPod" $job | nindent 6 }}
      restartPolicy: OnFailure
      containers:
        - name: roles
          {{- include "threadkeep.image" $image | nindent 10 }}
          {{- include "threadkeep.restrictedContainer" . | nindent 10 }}
          command: [threadkeep, create-roles, --output=none, --wait=300]
          env:
            {{- include "threadkeep.fromSecret" (list "THREADKEEP_ADMIN_DATABASE_URL" $secret "admin-url") | nindent 12 }}
            {{- range list "registry" "threadstate" "history" }}
            {{- include "threadkeep.fromSecret" (list (printf "THREADKEEP_%s_PASSWORD" (upper .)) $secret .) | nindent 12 }}
            {{- end }}
{{- end }}
