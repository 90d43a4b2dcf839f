story: For each resource, a pod costs the larger of its containers' sum and its largest init container.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.cpu: 9, requests.memory: 9Gi}}
steps:
  - create: Pod a-dev/web
    spec:
      initContainers:
        - {name: first, resources: {requests: {cpu: 3, memory: 1Gi}}}
        - {name: second, resources: {requests: {cpu: 2, memory: 1536Mi}}}
      containers:
        - {name: app, resources: {requests: {cpu: 1, memory: 1Gi}}}
        - {name: log, resources: {requests: {cpu: 1, memory: 1Gi}}}
    admitted: true
    usage: {a: {requests.cpu: 3, requests.memory: 2Gi}}
