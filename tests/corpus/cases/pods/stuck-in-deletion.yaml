story: A pod that is stuck in deletion is released a further grace period after its deletionTimestamp.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {count/pods: 9, pods: 9}}
  Pod a-dev/released:
    metadata: {deletionTimestamp: "2020-01-01T00:00:00Z", deletionGracePeriodSeconds: 30}
  Pod a-prod/a-century-of-grace:
    metadata: {deletionTimestamp: "2020-01-01T00:00:00Z", deletionGracePeriodSeconds: 3155760000}
  Pod a-prod/no-grace-period:
    metadata: {deletionTimestamp: "2020-01-01T00:00:00Z"}
steps:
  - create: Pod a-dev/web
    admitted: true
    usage:
      a:
        count/pods: {change: 1, total: 4, namespace: 2}
        pods: {change: 1, total: 3, namespace: 1}
