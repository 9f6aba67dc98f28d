{{- if .Values.auth.existingSecret }}
  {{- if .Values.auth.clients }}
    {{- fail "auth.clients: with auth.existingSecret, put these in its tokens.toml" }}
  {{- end }}
{{- else }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "plygrid.secret" .)).data | default dict }}
{{- $clients := merge (dict "metrics" (dict "scope" "metrics")) .Values.auth.clients }}
{{- $secrets := dict }}
{{- range concat (list "admin" "worker" "redis-password") (keys $clients) }}
  {{- $_ := set $secrets . (get $kept . | b64dec | default (randAlphaNum 40)) }}
{{- end }}
{{- $file := "" }}
{{- range $name, $client := $clients }}
  {{- $file = printf "%s[%s]\ntoken = %q\nscope = %q\n" $file $name (get $secrets $name | trim) $client.scope }}
  {{- range $cap, $number := omit $client "scope" }}
    {{- $file = printf "%s%s = %d\n" $file $cap (int64 $number) }}
  {{- end }}
{{- end }}
apiVersion: v1
kind: Secret
metadata: {{- include "plygrid.metadata" (dict "root" . "suffix" "tokens") | nindent 2 }}
data:
  {{- range $key, $secret := set $secrets "tokens.toml" $file }}
  {{ quote $key }}: {{ b64enc $secret | quote }}
  {{- end }}
{{- end }}
