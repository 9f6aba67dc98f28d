{{- if not .Values.redis.external.secretName }}
{{- $values := deepCopy .Values.redis }}
{{- /* Rewriting the append-only file takes memory beyond maxmemory. */}}
{{- $limit := dict "limits" (dict "memory" (printf "%dMi" (add 64 (mul 3 $values.cacheSizeMb)))) }}
{{- $_ := set $values "resources" (mergeOverwrite $limit ($values.resources | default dict)) }}
{{- $this := dict "root" . "component" "redis" "suffix" "redis" "values" $values }}
apiVersion: apps/v1
# Unlike a StatefulSet, a Deployment replaces the pod of a lost node by itself.
kind: Deployment
metadata: {{- include "plygrid.metadata" $this | nindent 2 }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "plygrid.selector" $this | nindent 6 }}
  template:
    metadata: {{- include "plygrid.podMetadata" $this | nindent 6 }}
    spec:
      {{- include "plygrid.podSpec" $this | nindent 6 }}
      containers:
        - {{ include "plygrid.container" $this | indent 10 | trim }}
          command: [redis-server]
          args:
            {{- /* Only the cache's keys expire, so volatile-lru never evicts a job's queue. */}}
            {{- range list
              (list "dir" "/data")
              (list "appendonly" "yes")
              (list "save" "")
              (list "maxmemory" (printf "%dmb" (mul 2 $values.cacheSizeMb)))
              (list "maxmemory-policy" "volatile-lru")
              (list "requirepass" "$(REDISCLI_AUTH)")
            }}
            - --{{ first . }}
            - {{ last . | quote }}
            {{- end }}
            {{- include "plygrid.items" $values.extraArgs | nindent 12 }}
          env:
            - name: REDISCLI_AUTH
              valueFrom: {secretKeyRef: {name: {{ include "plygrid.secret" . }}, key: redis-password}}
            {{- include "plygrid.items" $values.extraEnv | nindent 12 }}
          ports:
            - {name: redis, containerPort: 6379}
          # -e fails while the data is loading, which must not count against its life.
          readinessProbe: {exec: {command: [redis-cli, -e, ping]}, periodSeconds: 3, timeoutSeconds: 5}
          livenessProbe: {tcpSocket: {port: redis}, timeoutSeconds: 5, failureThreshold: 6}
          volumeMounts:
            - {name: data, mountPath: /data}
            {{- include "plygrid.items" $values.extraVolumeMounts | nindent 12 }}
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: {{ $values.volume.existingClaim | default (print (include "plygrid.name" .) "-redis") }}
        {{- include "plygrid.items" $values.extraVolumes | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "plygrid.metadata" $this | nindent 2 }}
spec:
  selector: {{- include "plygrid.selector" $this | nindent 4 }}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
{{ include "plygrid.disruptionBudget" $this }}
{{- end }}
