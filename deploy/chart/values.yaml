image:
  repository: plygrid
  tag: "" # The chart's appVersion.
imagePullPolicy: IfNotPresent
imagePullSecrets: []

auth:
  # Further client tokens, whose secrets are generated. Each entry is one of a tokens file:
  #   lab: {scope: jobs, max_nodes: 1000000}
  clients: {}
  # Your own Secret in place of the generated one, with the keys admin, worker, tokens.toml and,
  # where they are used, metrics and redis-password.
  existingSecret: ""

tls:
  # A Secret with tls.crt, tls.key and ca.crt. The certificate must name SERVICE.NAMESPACE.svc.
  secretName: ""

ipv6: false # Whether pods listen on IPv6 too, which they must if that is their first address.

service:
  type: ClusterIP
  annotations: {}

# The coordinator, each pool and Redis also take nodeSelector, tolerations, affinity,
# topologySpreadConstraints, priorityClassName, serviceAccountName, podAnnotations, podLabels,
# initContainers, extraArgs, extraEnv, extraVolumes and extraVolumeMounts.
coordinator:
  # More than one needs storage.s3.url, or a volume that is ReadWriteMany. They are spread over
  # nodes and zones unless you give topologySpreadConstraints.
  replicas: 1
  stopGraceSeconds: 20 # How long one that is told to stop may take to hand its work over.
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 1Gi}
  maxUnavailable: 1 # 0 makes a node's drain wait for you.

# Each pool overrides what it likes of poolDefaults. `default: null` removes this one.
pools:
  default: {}

poolDefaults:
  # builtin, or a UCI engine's name or path. auto is builtin, and Stockfish if the image has it.
  engine: auto
  image: {} # Another repository or tag, for an image with another engine.
  replicas: 1
  slots: 0 # Of each pod; 0 is as many as its limits allow.
  threads: 1
  hashMb: 16
  resources:
    limits: {cpu: 1, memory: 640Mi} # Room for Stockfish on one slot and on the spare one.
  maxUnavailable: 25%
  # Needs KEDA, and the pool's engine and slots to be named.
  autoscaling:
    enabled: false
    minReplicas: 0
    maxReplicas: 10
    cooldownSeconds: 300

# Jobs' inputs and results: on a volume, unless s3.url is given.
storage:
  volume:
    size: 10Gi
    storageClass: ""
    existingClaim: ""
    # ReadWriteMany lets several coordinators share it. For an existing claim, say what it is.
    accessMode: ReadWriteOnce
  s3:
    url: "" # s3://BUCKET/PREFIX
    secretName: "" # Its keys become variables: AWS_ACCESS_KEY_ID and so on.

redis:
  # The chart's own Redis gets twice this as maxmemory, and a memory limit to match.
  cacheSizeMb: 256
  external:
    # Its key url is one of these, with rediss for TLS:
    #   redis://[USER:PASSWORD@]HOST[:PORT][/DB]
    #   redis+sentinel://[USER:PASSWORD@]HOST[:PORT],HOST[:PORT]/NAME[/DB][?sentinel_password=PASSWORD]
    secretName: ""
    caSecretName: "" # Its key ca.crt is trusted beside the system's certificates.
  image:
    repository: redis
    tag: "7.2"
  volume:
    size: 4Gi
    storageClass: ""
    existingClaim: ""
  resources:
    requests: {cpu: 100m}
  maxUnavailable: 1

networkPolicy:
  enabled: true
  # Peers that may reach the coordinator beside its workers and the other coordinators, KEDA
  # and Prometheus among them. Empty is anybody.
  clients: []
  # Egress rules for workers, beside the coordinator, DNS and the port of monitoring.otlp.
  workerEgress: []

monitoring:
  logFormat: json
  otlp: "" # http://HOST:4317
  serviceMonitor: {enabled: false, labels: {}}
  alerts: {enabled: false, labels: {}}
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
