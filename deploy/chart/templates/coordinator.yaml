{{- $values := .Values.coordinator }}
{{- $this := dict "root" . "component" "coordinator" "suffix" "coordinator" "values" $values }}
{{- $name := include "plygrid.name" . }}
{{- $secret := include "plygrid.secret" . }}
{{- $tls := .Values.tls.secretName }}
{{- $s3 := .Values.storage.s3 }}
{{- $redis := .Values.redis.external }}
{{- if and $redis.caSecretName (not $redis.secretName) }}
  {{- fail "redis.external.caSecretName is for an outside Redis; set redis.external.secretName too" }}
{{- end }}
{{- if and $s3.secretName (not $s3.url) }}
  {{- fail "storage.s3.secretName is for a bucket; set storage.s3.url too" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "plygrid.metadata" $this | nindent 2 }}
spec:
  # Two coordinators may overlap, but they would not share their workers.
  replicas: 1
  strategy:
    {{- if $s3.url }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else }}
    # A volume is on one node at a time.
    type: Recreate
    {{- end }}
  selector:
    matchLabels: {{- include "plygrid.selector" $this | nindent 6 }}
  template:
    metadata: {{- include "plygrid.podMetadata" $this | nindent 6 }}
    spec:
      {{- include "plygrid.podSpec" $this | nindent 6 }}
      containers:
        - {{ include "plygrid.container" $this | indent 10 | trim }}
          command: [plygrid, serve]
          args:
            - --listen=0.0.0.0:7460
            - --slots=0
            - --storage={{ $s3.url | default "/data" }}
            - --cache-size={{ int64 .Values.redis.cacheSizeMb }}
            - --tokens=/etc/plygrid/tokens/tokens.toml
            {{- if $tls }}
            - --tls-cert=/etc/plygrid/tls/tls.crt
            - --tls-key=/etc/plygrid/tls/tls.key
            {{- end }}
            {{- include "plygrid.poolArgs" . | trim | nindent 12 }}
            {{- include "plygrid.monitoringArgs" . | nindent 12 }}
            {{- include "plygrid.items" $values.extraArgs | nindent 12 }}
          env:
            - name: PLYGRID_TOKEN
              valueFrom: {secretKeyRef: {name: {{ $secret }}, key: admin}}
            - name: PLYGRID_WORKER_TOKEN
              valueFrom: {secretKeyRef: {name: {{ $secret }}, key: worker}}
            {{- if $redis.secretName }}
            - name: PLYGRID_REDIS
              valueFrom: {secretKeyRef: {name: {{ $redis.secretName }}, key: url}}
            {{- else }}
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: {{ $secret }}, key: redis-password}}
            - name: PLYGRID_REDIS
              value: redis://:$(REDIS_PASSWORD)@{{ $name }}-redis:6379
            {{- end }}
            {{- if $redis.caSecretName }}
            # SSL_CERT_FILE would replace the system's certificates, which S3 needs.
            - {name: SSL_CERT_DIR, value: /etc/ssl/certs}
            {{- end }}
            # For clients run by kubectl exec.
            {{- if $tls }}
            - {name: PLYGRID_SERVER, value: {{ include "plygrid.url" . | quote }}}
            - {name: PLYGRID_TLS_CA, value: /etc/plygrid/tls/ca.crt}
            {{- else }}
            - {name: PLYGRID_SERVER, value: "http://127.0.0.1:7460"}
            {{- end }}
            {{- include "plygrid.items" $values.extraEnv | nindent 12 }}
          {{- with $s3.secretName }}
          envFrom:
            - secretRef: {name: {{ . }}}
          {{- end }}
          ports:
            - {name: api, containerPort: 7460}
          {{- /* The kubelet's gRPC probe cannot do TLS. */}}
          {{- $probe := ternary "httpGet: {path: /healthz, port: 7460, scheme: HTTPS}" "grpc: {port: 7460}" (not (empty $tls)) }}
          startupProbe: { {{- $probe }}, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 120}
          readinessProbe: { {{- $probe }}, periodSeconds: 5, timeoutSeconds: 5}
          livenessProbe: { {{- $probe }}, timeoutSeconds: 5, failureThreshold: 6}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: tokens, mountPath: /etc/plygrid/tokens, readOnly: true}
            {{- if $tls }}
            - {name: tls, mountPath: /etc/plygrid/tls, readOnly: true}
            {{- end }}
            {{- if $redis.caSecretName }}
            - {name: redis-ca, mountPath: /etc/ssl/certs/plygrid-redis.pem, subPath: ca.crt, readOnly: true}
            {{- end }}
            {{- if not $s3.url }}
            - {name: jobs, mountPath: /data}
            {{- end }}
            {{- include "plygrid.items" $values.extraVolumeMounts | nindent 12 }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - name: tokens
          secret:
            secretName: {{ $secret }}
            items: [{key: tokens.toml, path: tokens.toml}]
        {{- with $tls }}
        - name: tls
          secret: {secretName: {{ . }}}
        {{- end }}
        {{- with $redis.caSecretName }}
        - name: redis-ca
          secret:
            secretName: {{ . }}
            items: [{key: ca.crt, path: ca.crt}]
        {{- end }}
        {{- if not $s3.url }}
        - name: jobs
          persistentVolumeClaim:
            claimName: {{ .Values.storage.volume.existingClaim | default (print $name "-jobs") }}
        {{- end }}
        {{- include "plygrid.items" $values.extraVolumes | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "plygrid.metadata" (omit $this "suffix") | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "plygrid.selector" $this | nindent 4 }}
  ports:
    - {name: api, port: 7460, targetPort: api}
---
{{ include "plygrid.disruptionBudget" $this }}
