story: Huge pages are charged by size and by request, with or without the prefix.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {hugepages-2Mi: 100Mi, requests.hugepages-1Gi: 2Gi}
steps:
  - create: Pod a-dev/one
    spec: {containers: [{name: app, resources: {requests: {hugepages-2Mi: 80Mi, hugepages-1Gi: 1Gi}}}]}
    admitted: true
    usage: {a: {requests.hugepages-2Mi: 80Mi, requests.hugepages-1Gi: 1Gi}}
  - create: Pod a-prod/two
    spec: {containers: [{name: app, resources: {requests: {hugepages-2Mi: 40Mi}}}]}
    refused: >-
      pods "two" is forbidden: exceeded quota: a, requested: hugepages-2Mi=40Mi, used: hugepages-2Mi=80Mi,
      limited: hugepages-2Mi=100Mi
