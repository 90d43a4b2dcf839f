story: The pods of all a tenant's namespaces count together, and the limit can be reached exactly.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 2}}
  Pod a-dev/one: {}
steps:
  - create: Pod a-prod/two
    admitted: true
    usage: {a: {pods: {change: 1, total: 2, namespace: 1}}}
  - create: Pod a-prod/three
    refused: >-
      pods "three" is forbidden: exceeded quota: a, requested: pods=1, used: pods=2, limited: pods=2
