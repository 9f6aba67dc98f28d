# For promtool: two of three coordinators are up. Only one has the workers of the pool `own`, and
# only one works with the other. deploy/tests/chart puts the rendered rules beside this file.
rule_files: [rules.json]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{namespace="chess",service="plygrid",pod="a"}', values: 1x40}
      - {series: 'plygrid_peers{namespace="chess",service="plygrid",pod="a"}', values: 1x40}
      - {series: 'plygrid_jobs{namespace="chess",service="plygrid",pod="a",state="paused"}', values: 1x40}
      - {series: 'plygrid_slots{namespace="chess",service="plygrid",pod="a",pool="own"}', values: 4x40}
      - {series: 'plygrid_pool_demand_slots{namespace="chess",service="plygrid",pod="a",pool="own"}', values: 9x40}
      - {series: 'plygrid_slots{namespace="chess",service="plygrid",pod="a",pool="burst"}', values: 0x40}
      - {series: 'plygrid_pool_demand_slots{namespace="chess",service="plygrid",pod="a",pool="burst"}', values: 9x40}
      - {series: 'up{namespace="chess",service="plygrid",pod="b"}', values: 1x40}
      - {series: 'plygrid_peers{namespace="chess",service="plygrid",pod="b"}', values: 0x40}
      - {series: 'plygrid_jobs{namespace="chess",service="plygrid",pod="b",state="paused"}', values: 1x40}
      - {series: 'plygrid_slots{namespace="chess",service="plygrid",pod="b",pool="own"}', values: 0x40}
      - {series: 'plygrid_pool_demand_slots{namespace="chess",service="plygrid",pod="b",pool="own"}', values: 9x40}
      - {series: 'plygrid_slots{namespace="chess",service="plygrid",pod="b",pool="burst"}', values: 0x40}
      - {series: 'plygrid_pool_demand_slots{namespace="chess",service="plygrid",pod="b",pool="burst"}', values: 9x40}
    promql_expr_test:
      - expr: count by (alertname, pod, pool) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="PlygridCoordinatorsMissing"}', value: 1}
          - {labels: '{alertname="PlygridCoordinatorsApart",pod="b"}', value: 1}
          - {labels: '{alertname="PlygridPoolHasNoWorkers",pool="burst"}', value: 1}
          - {labels: '{alertname="PlygridJobPaused"}', value: 1}
