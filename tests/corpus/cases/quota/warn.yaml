story: A quota that only warns admits the write, says what it would have refused, and keeps counting.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 1}, enforcement: Warn}
  Pod a-dev/one: {}
steps:
  - create: Pod a-dev/two
    admitted: true
    warnings: ["exceeded quota: a, requested: pods=1, used: pods=1, limited: pods=1"]
    usage: {a: {pods: {change: 1, total: 2, namespace: 2}}}
