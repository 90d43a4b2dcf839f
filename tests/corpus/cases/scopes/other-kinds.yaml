story: A scope is false for every other kind, so a quota that mixes pod and volume scopes counts nothing.
given:
  ClusterQuota scoped:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, scopes: [NotTerminating], hard: {count/services: 0}}
  ClusterQuota mixed:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {count/pods: 0, count/persistentvolumeclaims: 0}
      scopes: [NotTerminating]
      scopeSelector: {matchExpressions: [{scopeName: VolumeAttributesClass, operator: DoesNotExist}]}
steps:
  - {create: Service a-dev/web, spec: {ports: [{port: 80}]}, admitted: true, usage: {}}
  - {create: Pod a-dev/web, admitted: true, usage: {}}
  - create: PersistentVolumeClaim a-dev/data
    spec: {resources: {requests: {storage: 1Gi}}}
    admitted: true
    usage: {}
