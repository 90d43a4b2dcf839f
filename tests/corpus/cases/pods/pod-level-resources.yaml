story: A pod-level value replaces the containers' sum, for that resource alone.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {requests.cpu: 9, limits.cpu: 9, requests.memory: 9Gi}
steps:
  - create: Pod a-dev/web
    spec:
      resources: {requests: {cpu: 2}, limits: {cpu: 4}}
      containers: [{name: app, resources: {requests: {cpu: 1, memory: 1Gi}}}]
    admitted: true
    usage: {a: {requests.cpu: 2, limits.cpu: 4, requests.memory: 1Gi}}
