story: The namespace's own ResourceQuota charges an update only the difference.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.storage: 100Gi}}
  ResourceQuota a-dev/local:
    spec: {hard: {requests.storage: 10Gi}}
    status: {hard: {requests.storage: 10Gi}, used: {requests.storage: 8Gi}}
  PersistentVolumeClaim a-dev/data:
    spec: {resources: {requests: {storage: 8Gi}}}
steps:
  - update: PersistentVolumeClaim a-dev/data
    spec: {resources: {requests: {storage: 11Gi}}}
    refused: >-
      persistentvolumeclaims "data" is forbidden: exceeded quota: local, requested: requests.storage=3Gi,
      used: requests.storage=8Gi, limited: requests.storage=10Gi
  - update: PersistentVolumeClaim a-dev/data
    spec: {resources: {requests: {storage: 10Gi}}}
    admitted: true
    usage: {a: {requests.storage: 2Gi}}
