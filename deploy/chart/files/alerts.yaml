# The chart replaces RELEASE with the labels of its own coordinator.
groups:
  - name: plygrid
    rules:
      - alert: PlygridCoordinatorDown
        expr: absent(up{RELEASE} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The coordinator is down, or refuses Prometheus's token.
      - alert: PlygridPoolHasNoWorkers
        expr: plygrid_pool_demand_slots{RELEASE} > 0 and plygrid_slots{RELEASE} == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Work waits for the pool {{ $labels.pool }}, and no worker has come.
      - alert: PlygridJobPaused
        expr: plygrid_jobs{RELEASE,state="paused"} > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A job is paused; `plygrid job list` says why.
      - alert: PlygridCacheDown
        expr: plygrid_cache_up{RELEASE} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Redis cannot be reached, so nothing is cached and jobs wait.
      - alert: PlygridEnginesFailing
        expr: rate(plygrid_task_retries_total{RELEASE,reason="failed"}[5m]) > 0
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
