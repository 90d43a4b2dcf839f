story: A quota that warns does not excuse a write from one that denies.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 0}, enforcement: Warn}
  ClusterQuota everyone:
    spec: {namespaceSelector: {}, hard: {pods: 0}}
steps:
  - create: Pod a-dev/web
    refused: >-
      pods "web" is forbidden: exceeded quota: everyone, requested: pods=1, used: pods=0, limited: pods=0
    warnings: ["exceeded quota: a, requested: pods=1, used: pods=0, limited: pods=0"]
