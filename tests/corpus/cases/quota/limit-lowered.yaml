story: A limit can be lowered below what is used. Nothing is evicted, and nothing more gets in.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 5}}
  Pod a-dev/one: {}
  Pod a-prod/two: {}
steps:
  - update: ClusterQuota a
    spec: {hard: {pods: 1}}
    admitted: true
  - create: Pod a-dev/three
    refused: >-
      pods "three" is forbidden: exceeded quota: a, requested: pods=1, used: pods=2, limited: pods=1
