apiVersion: v2
name: plygrid
description: Distributed chess and Go analysis, with a coordinator, pools of workers and Redis
type: application
version: 0.1.0
appVersion: 0.1.0
# gRPC probes and the eviction policy of disruption budgets.
kubeVersion: ">=1.27.0-0"
