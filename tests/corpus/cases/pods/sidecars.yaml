story: A sidecar runs beside the containers, and beside only those init containers that come after it.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.cpu: 9, requests.memory: 9Gi}}
steps:
  - create: Pod a-dev/web
    spec:
      initContainers:
        - {name: before, resources: {requests: {cpu: 3500m, memory: 0}}}
        - {name: proxy, restartPolicy: Always, resources: {requests: {cpu: 1, memory: 1Gi}}}
        - {name: after, resources: {requests: {cpu: 3, memory: 0}}}
        - {name: log, restartPolicy: Always, resources: {requests: {cpu: 500m, memory: 2Gi}}}
      containers: [{name: app, resources: {requests: {cpu: 1, memory: 4Gi}}}]
    admitted: true
    # CPU peaks while `after` runs beside `proxy`, and memory once `app` runs beside both sidecars.
    usage: {a: {requests.cpu: 4, requests.memory: 7Gi}}
