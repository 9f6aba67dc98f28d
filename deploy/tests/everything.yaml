# Values that turn on every option of the chart which can go with the others.
image: {repository: registry.example/plygrid, tag: "9"}
imagePullSecrets: [{name: registry}]
auth:
  clients:
    lab: {scope: jobs, max_nodes: 10000000, max_stored_mb: 1000}
tls: {secretName: certificate}
service: {type: LoadBalancer, annotations: {example/internal: "true"}}
ipv6: true
coordinator:
  replicas: 3
  stopGraceSeconds: 60
  serviceAccountName: bucket-writer
  extraArgs: [--keep-jobs=30d]
  maxUnavailable: 0
pools:
  default: null
  own: {engine: stockfish, replicas: 2, slots: 4}
  burst:
    engine: /engines/Stockfish.bin
    image: {tag: engines}
    slots: 8
    autoscaling: {enabled: true, maxReplicas: 50}
    nodeSelector: {capacity: spot}
    tolerations: [{key: spot, operator: Exists}]
    extraArgs: [--syzygy=/tables]
    extraEnv: [{name: PLYGRID_LOG, value: debug}]
    extraVolumes: [{name: tables, persistentVolumeClaim: {claimName: tables}}]
    extraVolumeMounts: [{name: tables, mountPath: /tables}]
  idle: {engine: builtin, replicas: 0, hashMb: 1048576}
storage:
  s3: {url: "s3://games/plygrid", secretName: aws}
redis:
  external: {secretName: outside-redis, caSecretName: redis-ca}
networkPolicy:
  clients: [{namespaceSelector: {matchLabels: {team: chess}}}]
  workerEgress: [{ports: [{port: 443}]}]
monitoring:
  otlp: http://collector:4317
  serviceMonitor: {enabled: true, labels: {release: prometheus}}
  alerts: {enabled: true}
  dashboard: {enabled: true}
