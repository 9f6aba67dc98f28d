# The chart replaces RELEASE with the labels of its own coordinators, and REPLICAS with their number.
# Each reports its own workers and calls, but the pools' demand and the jobs of the whole cluster.
groups:
  - name: plygrid
    rules:
      - alert: PlygridCoordinatorDown
        expr: absent(up{RELEASE} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No coordinator is up, or they refuse Prometheus's token.
      - alert: PlygridCoordinatorsMissing
        expr: count by (namespace, service) (up{RELEASE} == 1) < REPLICAS
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Only {{ $value }} of REPLICAS coordinators are up.
      - alert: PlygridCoordinatorsApart
        expr: >-
          plygrid_peers{RELEASE} + 1
          < on (namespace, service) group_left count by (namespace, service) (plygrid_peers{RELEASE})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The coordinator {{ $labels.pod }} does not work with all the others; its log says why.
      - alert: PlygridPoolHasNoWorkers
        expr: >-
          max by (namespace, service, pool) (plygrid_pool_demand_slots{RELEASE}) > 0
          unless sum by (namespace, service, pool) (plygrid_slots{RELEASE}) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Work waits for the pool {{ $labels.pool }}, and no worker has come.
      - alert: PlygridJobPaused
        expr: max by (namespace, service) (plygrid_jobs{RELEASE,state="paused"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A job is paused; `plygrid job list` says why.
      - alert: PlygridCacheDown
        expr: min by (namespace, service) (plygrid_cache_up{RELEASE}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A coordinator cannot reach Redis, so it caches nothing and runs no jobs.
      - alert: PlygridEnginesFailing
        expr: sum by (namespace, service) (rate(plygrid_task_retries_total{RELEASE,reason="failed"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Engines keep crashing or hanging; the workers' logs say how.
      - alert: PlygridRequestsFailing
        expr: >-
          sum by (namespace, service, code)
            (rate(plygrid_requests_total{RELEASE,code=~"Internal|ResourceExhausted"}[5m]))
          / ignoring (code) group_left
          sum by (namespace, service) (rate(plygrid_requests_total{RELEASE}[5m])) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of requests end in {{ $labels.code }}.
