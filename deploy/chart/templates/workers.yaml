{{- range $name, $pool := include "plygrid.pools" . | fromJson }}
{{- $this := dict "root" $ "component" "worker" "pool" $name "suffix" (print "worker-" $name) "values" $pool }}
{{- $tls := $.Values.tls.secretName }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "plygrid.metadata" $this | nindent 2 }}
spec:
  {{- /* Where KEDA owns the count, naming one would reset it at every upgrade. */}}
  {{- if not $pool.autoscaling.enabled }}
  replicas: {{ int64 $pool.replicas }}
  {{- end }}
  strategy:
    # Workers tend to fill their nodes, so an old one makes room first.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 25%}
  selector:
    matchLabels: {{- include "plygrid.selector" $this | nindent 6 }}
  template:
    metadata: {{- include "plygrid.podMetadata" $this | nindent 6 }}
    spec:
      {{- include "plygrid.podSpec" $this | nindent 6 }}
      containers:
        - {{ include "plygrid.container" $this | indent 10 | trim }}
          command: [plygrid, worker]
          args:
            - --server={{ include "plygrid.url" $ }}
            - --name=$(POD_NAME)
            - --pool={{ $name }}
            - {{ print "--engine=" $pool.engine | quote }}
            {{- with $pool.slots }}
            - --slots={{ int64 . }}
            {{- end }}
            - --threads={{ int64 $pool.threads }}
            - --hash={{ int64 $pool.hashMb }}
            - --health={{ include "plygrid.anyAddress" $ }}:7461
            {{- if $tls }}
            - --tls-ca=/etc/plygrid/tls/ca.crt
            {{- end }}
            {{- include "plygrid.monitoringArgs" $ | nindent 12 }}
            {{- include "plygrid.items" $pool.extraArgs | nindent 12 }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: PLYGRID_WORKER_TOKEN
              valueFrom: {secretKeyRef: {name: {{ include "plygrid.secret" $ }}, key: worker}}
            {{- include "plygrid.items" $pool.extraEnv | nindent 12 }}
          ports:
            - {name: health, containerPort: 7461}
          # The port opens once the engine is probed and its tables are checked.
          startupProbe: {grpc: {port: 7461}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 300}
          readinessProbe: {grpc: {port: 7461, service: ready}, periodSeconds: 5, timeoutSeconds: 5}
          livenessProbe: {grpc: {port: 7461}, timeoutSeconds: 5, failureThreshold: 6}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if $tls }}
            - {name: tls, mountPath: /etc/plygrid/tls, readOnly: true}
            {{- end }}
            {{- include "plygrid.items" $pool.extraVolumeMounts | nindent 12 }}
      volumes:
        - {name: tmp, emptyDir: {}}
        {{- with $tls }}
        - name: tls
          secret:
            secretName: {{ . }}
            items: [{key: ca.crt, path: ca.crt}]
        {{- end }}
        {{- include "plygrid.items" $pool.extraVolumes | nindent 8 }}
---
{{ include "plygrid.disruptionBudget" $this }}
{{- end }}
