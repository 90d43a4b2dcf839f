story: A write is charged to every quota that selects its namespace, and the first that fails is reported.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 2}}
  ClusterQuota everyone:
    spec: {namespaceSelector: {}, hard: {pods: 3}}
  Pod a-dev/one: {}
  Pod lone/one: {}
steps:
  - create: Pod a-dev/two
    admitted: true
    usage:
      a: {pods: {change: 1, total: 2, namespace: 2}}
      everyone: {pods: {change: 1, total: 3, namespace: 2}}
  - create: Pod a-dev/three
    refused: >-
      pods "three" is forbidden: exceeded quota: a, requested: pods=1, used: pods=2, limited: pods=2
  - create: Pod b-dev/one
    refused: >-
      pods "one" is forbidden: exceeded quota: everyone, requested: pods=1, used: pods=3, limited: pods=3
