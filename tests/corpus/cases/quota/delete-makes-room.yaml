story: A delete is never refused, and what the object took is free once it is gone.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 1}}
  Pod a-dev/old: {}
steps:
  - delete: Pod a-dev/old
    admitted: true
  - create: Pod a-prod/new
    admitted: true
    usage: {a: {pods: {change: 1, total: 1, namespace: 1}}}
