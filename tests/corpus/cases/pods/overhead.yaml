story: Overhead is always added to a request, and to a limit only if there is one.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {requests.cpu: 9, limits.cpu: 9, requests.ephemeral-storage: 9Gi, limits.ephemeral-storage: 9Gi}
steps:
  - create: Pod a-dev/web
    spec:
      overhead: {cpu: 250m, ephemeral-storage: 1Gi}
      containers: [{name: app, resources: {requests: {cpu: 1}, limits: {cpu: 2}}}]
    admitted: true
    usage: {a: {requests.cpu: 1250m, limits.cpu: 2250m, requests.ephemeral-storage: 1Gi}}
  - create: Pod a-dev/pooled
    spec: {overhead: {cpu: 250m}, resources: {requests: {cpu: 2}, limits: {cpu: 3}}}
    admitted: true
    usage: {a: {requests.cpu: 2250m, limits.cpu: 3250m}}
