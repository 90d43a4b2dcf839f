story: A claim matches by any of its class names, so while it changes class it is both In and NotIn.
given:
  ClusterQuota fast:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {requests.storage: 9Gi}
      scopeSelector: {matchExpressions: [{scopeName: VolumeAttributesClass, operator: In, values: [fast]}]}
  ClusterQuota not-fast:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {requests.storage: 9Gi}
      scopeSelector: {matchExpressions: [{scopeName: VolumeAttributesClass, operator: NotIn, values: [fast]}]}
  PersistentVolumeClaim a-dev/data:
    spec: {volumeAttributesClassName: slow, resources: {requests: {storage: 2Gi}}}
    status: {currentVolumeAttributesClassName: slow}
  PersistentVolumeClaim a-prod/changing:
    spec: {resources: {requests: {storage: 4Gi}}}
    status: {modifyVolumeStatus: {targetVolumeAttributesClassName: fast}}
steps:
  - update: PersistentVolumeClaim a-dev/data
    spec: {volumeAttributesClassName: fast}
    admitted: true
    usage: {fast: {requests.storage: {change: 2Gi, total: 6Gi, namespace: 2Gi}}}
  - create: PersistentVolumeClaim a-dev/plain
    spec: {resources: {requests: {storage: 1Gi}}}
    admitted: true
    usage: {not-fast: {requests.storage: {change: 1Gi, total: 3Gi, namespace: 3Gi}}}
