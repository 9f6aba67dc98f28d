{{/*
What the three workloads share. Each template takes what plygrid.metadata takes, and values: the
workload's own section.
*/}}

{{- define "plygrid.podMetadata" -}}
labels:
  {{- include "plygrid.selector" . | nindent 2 }}
  {{- with .values.podLabels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- with .values.podAnnotations }}
annotations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "plygrid.podSpec" -}}
# A Service named plygrid would otherwise set PLYGRID_* variables, which are flags.
enableServiceLinks: false
automountServiceAccountToken: false
securityContext: {{- toYaml .root.Values.podSecurityContext | nindent 2 }}
{{- with .root.Values.imagePullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
{{- with pick .values "nodeSelector" "affinity" "topologySpreadConstraints" "priorityClassName" "serviceAccountName" "initContainers" }}
{{ toYaml . }}
{{- end }}
tolerations:
  {{- include "plygrid.items" .values.tolerations | nindent 2 }}
  # Kubernetes would wait five minutes before it replaces the pods of a lost node.
  {{- range list "not-ready" "unreachable" }}
  - {key: node.kubernetes.io/{{ . }}, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
  {{- end }}
{{- end }}

{{- define "plygrid.container" -}}
{{- $image := mergeOverwrite (deepCopy .root.Values.image) (.values.image | default dict) -}}
name: {{ .component }}
image: {{ printf "%s:%v" $image.repository ($image.tag | default .root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ .root.Values.imagePullPolicy }}
resources: {{- toYaml .values.resources | nindent 2 }}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}

{{- define "plygrid.disruptionBudget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "plygrid.metadata" . | nindent 2 }}
spec:
  maxUnavailable: {{ .values.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "plygrid.selector" . | nindent 6 }}
{{- end }}

{{/* Goes on with a list from a value, which may be missing. */}}
{{- define "plygrid.items" -}}
{{ with . }}{{ toYaml . }}{{ end }}
{{- end }}

{{/* Takes the root. */}}
{{- define "plygrid.monitoringArgs" -}}
- --log-format={{ .Values.monitoring.logFormat }}
{{- with .Values.monitoring.otlp }}
- --otlp={{ . }}
{{- end }}
{{- end }}
