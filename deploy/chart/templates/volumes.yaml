{{- $volumes := dict }}
{{- if not .Values.storage.s3.url }}{{ $_ := set $volumes "jobs" .Values.storage.volume }}{{ end }}
{{- if not .Values.redis.external.secretName }}{{ $_ := set $volumes "redis" .Values.redis.volume }}{{ end }}
{{- range $name, $volume := $volumes }}
{{- if not $volume.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "plygrid.metadata" (dict "root" $ "suffix" $name) | nindent 2 }}
  # Results and a cache cost much to compute again, so uninstalling leaves them.
  annotations: {helm.sh/resource-policy: keep}
spec:
  accessModes: [{{ $volume.accessMode | default "ReadWriteOnce" }}]
  {{- with $volume.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ $volume.size }}}
{{- end }}
{{- end }}
