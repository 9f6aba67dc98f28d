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
{{- /* helm upgrade --reuse-values leaves out the defaults that an earlier chart did not have. */}}
{{- $replicas := int ($values.replicas | default 1) }}
{{- $grace := int ($values.stopGraceSeconds | default 20) }}
{{- $isShared := or $s3.url (eq (toString .Values.storage.volume.accessMode) "ReadWriteMany") }}
{{- if gt $replicas 1 }}
  {{- if not $isShared }}
    {{- fail "coordinator.replicas: several coordinators need one storage that all can write; set storage.s3.url, or storage.volume.accessMode=ReadWriteMany with a storageClass or existingClaim that can do that" }}
  {{- end }}
  {{- $budget := toString $values.maxUnavailable }}
  {{- $percent := ternary (int (trimSuffix "%" $budget)) 0 (hasSuffix "%" $budget) }}
  {{- if or (ge (int $budget) $replicas) (gt (mul $percent $replicas) (mul 100 (sub $replicas 1))) }}
    {{- fail "coordinator.maxUnavailable would let a drain take every coordinator at once; set it below coordinator.replicas" }}
  {{- end }}
{{- end }}
{{- range $values.extraArgs }}
  {{- if hasPrefix "--stop-grace" . }}
    {{- fail "coordinator.extraArgs: set coordinator.stopGraceSeconds in place of --stop-grace, so that Kubernetes waits as long" }}
  {{- end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "plygrid.metadata" $this | nindent 2 }}
spec:
  replicas: {{ $replicas }}
  {{- if $isShared }}
  # Time for a new coordinator to meet the others, before an old one hands over to it.
  minReadySeconds: 3
  {{- end }}
  strategy:
    {{- if $isShared }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else }}
    # The volume is on one node at a time.
    type: Recreate
    {{- end }}
  selector:
    matchLabels: {{- include "plygrid.selector" $this | nindent 6 }}
  template:
    metadata: {{- include "plygrid.podMetadata" $this | nindent 6 }}
    spec:
      {{- include "plygrid.podSpec" $this | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $grace 10 }}
      {{- if and (gt $replicas 1) (not (hasKey $values "topologySpreadConstraints")) }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          # Pods that an upgrade is about to remove must not decide where the new ones go.
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {{- include "plygrid.selector" $this | nindent 14 }}
        {{- end }}
      {{- end }}
      containers:
        - {{ include "plygrid.container" $this | indent 10 | trim }}
          command: [plygrid, serve]
          args:
            - --listen={{ include "plygrid.anyAddress" . }}:7460
            - --stop-grace={{ $grace }}s
            - --slots=0
            - --storage={{ $s3.url | default "/data" }}
            - --cache-size={{ int64 .Values.redis.cacheSizeMb }}
            - --tokens=/etc/plygrid/tokens/tokens.toml
            {{- if $tls }}
            - --tls-cert=/etc/plygrid/tls/tls.crt
            - --tls-key=/etc/plygrid/tls/tls.key
            # Coordinators call each other by their pods' addresses, which no certificate names.
            - --peer-tls-name={{ include "plygrid.host" . }}
            - --peer-tls-ca=/etc/plygrid/tls/ca.crt
            {{- end }}
            {{- include "plygrid.poolArgs" . | trim | nindent 12 }}
            {{- include "plygrid.monitoringArgs" . | nindent 12 }}
            {{- include "plygrid.items" $values.extraArgs | nindent 12 }}
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - {name: PLYGRID_ADVERTISE, value: "http{{ if $tls }}s{{ end }}://$(POD_IP):7460"}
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
          {{- $ready := ternary "httpGet: {path: /readyz, port: 7460, scheme: HTTPS}" "grpc: {port: 7460, service: ready}" (not (empty $tls)) }}
          readinessProbe: { {{- $ready }}, periodSeconds: 2, timeoutSeconds: 5}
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
