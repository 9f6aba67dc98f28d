{{/* Short enough for the longest name made from it, that of KEDA's autoscaler for a pool. */}}
{{- define "plygrid.name" -}}
{{- $name := .Release.Name }}
{{- ternary $name (print $name "-plygrid") (contains "plygrid" $name) | trunc 31 | trimSuffix "-" }}
{{- end }}

{{- define "plygrid.secret" -}}
{{ .Values.auth.existingSecret | default (print (include "plygrid.name" .) "-tokens") }}
{{- end }}

{{- define "plygrid.host" -}}
{{ include "plygrid.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "plygrid.url" -}}
http{{ if .Values.tls.secretName }}s{{ end }}://{{ include "plygrid.host" . }}:7460
{{- end }}

{{- define "plygrid.anyAddress" -}}
{{ if .Values.ipv6 }}[::]{{ else }}0.0.0.0{{ end }}
{{- end }}

{{/* Takes root, and optionally component and pool. */}}
{{- define "plygrid.selector" -}}
app.kubernetes.io/name: plygrid
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
{{- with .component }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- with .pool }}
plygrid/pool: {{ quote . }}
{{- end }}
{{- end }}

{{/* Takes what the selector takes, and optionally a suffix for the name and more labels. */}}
{{- define "plygrid.metadata" -}}
name: {{ list (include "plygrid.name" .root) .suffix | compact | join "-" }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "plygrid.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  {{- with .labels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
