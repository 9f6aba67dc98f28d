{{- if .Values.networkPolicy.enabled }}
{{- $coordinator := dict "root" . "component" "coordinator" "suffix" "coordinator" }}
{{- $worker := dict "root" . "component" "worker" "suffix" "worker" }}
{{- $redis := dict "root" . "component" "redis" "suffix" "redis" }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "plygrid.metadata" $coordinator | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "plygrid.selector" $coordinator | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 7460}]
      {{- with .Values.networkPolicy.clients }}
      from:
        # Workers, and the other coordinators.
        - podSelector:
            matchLabels: {{- include "plygrid.selector" (dict "root" $) | nindent 14 }}
        {{- toYaml . | nindent 8 }}
      {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "plygrid.metadata" $worker | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "plygrid.selector" $worker | nindent 6 }}
  # Nothing comes in but the kubelet's probes, which no policy stops.
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{port: 7460}]
      to:
        - podSelector:
            matchLabels: {{- include "plygrid.selector" $coordinator | nindent 14 }}
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- with .Values.monitoring.otlp }}
    - ports: [{port: {{ trimSuffix "/" . | splitList ":" | last }}}]
    {{- end }}
    {{- include "plygrid.items" .Values.networkPolicy.workerEgress | nindent 4 }}
{{- if not .Values.redis.external.secretName }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "plygrid.metadata" $redis | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "plygrid.selector" $redis | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 6379}]
      from:
        - podSelector:
            matchLabels: {{- include "plygrid.selector" $coordinator | nindent 14 }}
{{- end }}
{{- end }}
