story: During a resize, containers and sidecars cost the most of what they ask for, have and are allocated.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.cpu: 99, limits.cpu: 99}}
  Pod a-prod/resizing:
    spec:
      initContainers: [{name: proxy, restartPolicy: Always, resources: {requests: {cpu: 1}}}]
      containers:
        - {name: shrinking, resources: {requests: {cpu: 1}, limits: {cpu: 2}}}
        - {name: allocated, resources: {requests: {cpu: 1}}}
        - {name: not-started, resources: {requests: {cpu: 1}}}
    status:
      initContainerStatuses: [{name: proxy, resources: {requests: {cpu: 2}}}]
      containerStatuses:
        - {name: allocated, resources: {requests: {cpu: 2}}, allocatedResources: {cpu: 8}}
        - {name: not-started, allocatedResources: {cpu: 50}}
        - {name: shrinking, resources: {requests: {cpu: 4}, limits: {cpu: 6}}}
steps:
  - create: Pod a-dev/web
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}, limits: {cpu: 1}}}]}
    admitted: true
    usage:
      a:
        requests.cpu: {change: 1, total: 16, namespace: 1} # 2 + 4 + 8 + 1, and this pod
        limits.cpu: {change: 1, total: 7, namespace: 1}
