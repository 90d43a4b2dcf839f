story: An update that takes nothing more passes, even over quota and without the values that a new pod needs.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 0, limits.memory: 1Gi}}
  Pod a-dev/web: {}
steps:
  - update: Pod a-dev/web
    metadata: {labels: {version: two}}
    admitted: true
    usage: {}
