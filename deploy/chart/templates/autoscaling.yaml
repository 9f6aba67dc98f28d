{{- range $name, $pool := include "plygrid.pools" . | fromJson }}
{{- if $pool.autoscaling.enabled }}
{{- $this := dict "root" $ "component" "worker" "pool" $name "suffix" (print "worker-" $name) }}
{{- $workers := printf "%s-worker-%s" (include "plygrid.name" $) $name }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "plygrid.metadata" $this | nindent 2 }}
spec:
  scaleTargetRef: {name: {{ $workers }}}
  minReplicaCount: {{ int64 $pool.autoscaling.minReplicas }}
  maxReplicaCount: {{ int64 $pool.autoscaling.maxReplicas }}
  # A request to an empty pool waits for the next look.
  pollingInterval: 5
  # KEDA takes the last pod away, and Kubernetes's autoscaler the others.
  cooldownPeriod: {{ int64 $pool.autoscaling.cooldownSeconds }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: {{ int64 $pool.autoscaling.cooldownSeconds }}}
        # The demand is a count and not a load, so there is no need to feel the way up to it.
        scaleUp:
          policies:
            - {type: Pods, value: {{ int64 $pool.autoscaling.maxReplicas }}, periodSeconds: 15}
  triggers:
    - type: metrics-api
      metricType: AverageValue
      metadata:
        url: {{ include "plygrid.url" $ }}/api/demand/{{ $name }}
        valueLocation: demand_slots
        targetValue: {{ int64 $pool.slots | quote }}
        authMode: bearer
      authenticationRef: {name: {{ $workers }}}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {{- include "plygrid.metadata" $this | nindent 2 }}
spec:
  secretTargetRef:
    - {parameter: token, name: {{ include "plygrid.secret" $ }}, key: metrics}
{{- end }}
{{- end }}
