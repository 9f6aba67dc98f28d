{{- $name := include "plygrid.name" . }}
{{- $series := printf "namespace='%s',service='%s'" .Release.Namespace $name }}
{{- with .Values.monitoring }}
{{- if .serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "plygrid.metadata" (dict "root" $ "labels" .serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "plygrid.selector" (dict "root" $ "component" "coordinator") | nindent 6 }}
  endpoints:
    - port: api
      path: /metrics
      authorization:
        credentials: {name: {{ include "plygrid.secret" $ }}, key: metrics}
      {{- with $.Values.tls.secretName }}
      scheme: https
      tlsConfig:
        serverName: {{ include "plygrid.host" $ }}
        ca:
          secret: {name: {{ . }}, key: ca.crt}
      {{- end }}
{{- end }}
{{- if .alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "plygrid.metadata" (dict "root" $ "labels" .alerts.labels) | nindent 2 }}
spec: {{- $.Files.Get "files/alerts.yaml" | replace "RELEASE" $series | replace "REPLICAS" (toString (int ($.Values.coordinator.replicas | default 1))) | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if .dashboard.enabled }}
{{- $dashboard := $.Files.Get "files/dashboard.json" | replace "RELEASE" $series | fromJson }}
{{- $_ := set $dashboard "title" (printf "plygrid: %s/%s" $.Release.Namespace $name) }}
{{- $_ := set $dashboard "uid" (sha1sum $series) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "plygrid.metadata" (dict "root" $ "suffix" "dashboard" "labels" .dashboard.labels) | nindent 2 }}
data:
  {{ $.Release.Namespace }}-{{ $name }}.json: {{ toJson $dashboard | quote }}
{{- end }}
{{- end }}
