story: Storage is rounded up to a whole byte, and a claim costs it in every phase.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.storage: 1Ki}}
  PersistentVolumeClaim a-prod/lost:
    spec: {resources: {requests: {storage: 100m}}}
    status: {phase: Lost}
steps:
  - create: PersistentVolumeClaim a-dev/data
    spec: {resources: {requests: {storage: 1001m}}}
    admitted: true
    usage: {a: {requests.storage: {change: 2, total: 3, namespace: 2}}}
