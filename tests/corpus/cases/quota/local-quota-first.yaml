story: What the namespace's own ResourceQuota would refuse is refused at once, so nothing is held for it.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 9}}
  ResourceQuota a-dev/local:
    spec: {hard: {pods: 1}}
    status: {hard: {pods: 1}, used: {pods: 1}}
  Pod a-dev/one: {}
steps:
  - create: Pod a-dev/two
    refused: >-
      pods "two" is forbidden: exceeded quota: local, requested: pods=1, used: pods=1, limited: pods=1
  - create: Pod a-prod/two
    admitted: true
