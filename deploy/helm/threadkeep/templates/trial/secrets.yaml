{{- if .Values.trial.enabled }}
{{- $prefix := .Values.namePrefix }}
{{- /* Every password derives from one seed, which an upgrade reads back. */}}
{{- $stored := lookup "v1" "Secret" .Release.Namespace (printf "%s-trial" $prefix) }}
{{- $seed := dig "data" "seed" (randAlphaNum 48 | b64enc) $stored | b64dec }}
{{- $passwords := dict }}
{{- range list "postgres" "redis" "token" "access-code" "registry" "threadstate" "history" }}
{{- $_ := set $passwords . (printf "%s %s" $seed . | sha256sum) }}
{{- end }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "threadkeep.metadata" (dict "root" $ "name" "trial") | nindent 2 }}
  # The database's volume outlives the release, so its password must too.
  annotations: { helm.sh/resource-policy: keep }
data:
  seed: {{ b64enc $seed }}
  admin-url: {{ printf "postgresql://postgres:%s@%s-postgres/postgres" $passwords.postgres $prefix | b64enc }}
  {{- range $name, $password := $passwords }}
  {{ $name }}: {{ b64enc $password }}
  {{- end }}

{{- $secrets := dict
  "service-token" (dict "token" $passwords.token)
  "redis" (dict "url" (printf "redis://:%s@%s-redis:6379/0" $passwords.redis $prefix)) }}
{{- range list "registry" "threadstate" "history" }}
{{- $url := printf "postgresql://threadkeep_%s:%s@%s-postgres/postgres" . (get $passwords .) $prefix }}
{{- $_ := set $secrets (printf "%s-database" .) (dict "url" $url) }}
{{- end }}
{{- range $name, $data := $secrets }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "threadkeep.metadata" (dict "root" $ "name" $name) | nindent 2 }}
data:
  {{- range $key, $value := $data }}
  {{ $key }}: {{ b64enc $value }}
  {{- end }}
{{- end }}
{{- end }}
