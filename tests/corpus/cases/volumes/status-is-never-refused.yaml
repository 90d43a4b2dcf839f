story: A status write that raises a claim's cost past the limit is admitted, and counted.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.storage: 10Gi}}
  PersistentVolumeClaim a-dev/data:
    spec: {resources: {requests: {storage: 4Gi}}}
steps:
  - update: PersistentVolumeClaim a-dev/data
    subresource: status
    status: {allocatedResources: {storage: 12Gi}}
    admitted: true
  - create: PersistentVolumeClaim a-dev/more
    spec: {resources: {requests: {storage: 1Gi}}}
    refused: >-
      persistentvolumeclaims "more" is forbidden: exceeded quota: a, requested: requests.storage=1Gi, used:
      requests.storage=12Gi, limited: requests.storage=10Gi
