story: A claim costs the larger of its request and its allocation, so growing into the allocation is free.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.storage: 10Gi}}
  PersistentVolumeClaim a-dev/data:
    spec: {resources: {requests: {storage: 4Gi}}}
    status: {allocatedResources: {storage: 8Gi}}
steps:
  - update: PersistentVolumeClaim a-dev/data
    spec: {resources: {requests: {storage: 6Gi}}}
    admitted: true
    usage: {}
  - update: PersistentVolumeClaim a-dev/data
    spec: {resources: {requests: {storage: 11Gi}}}
    refused: >-
      persistentvolumeclaims "data" is forbidden: exceeded quota: a, requested: requests.storage=3Gi, used:
      requests.storage=8Gi, limited: requests.storage=10Gi
  - update: PersistentVolumeClaim a-dev/data
    spec: {resources: {requests: {storage: 10Gi}}}
    admitted: true
    usage: {a: {requests.storage: {change: 2Gi, total: 10Gi, namespace: 10Gi}}}
