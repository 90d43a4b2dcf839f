story: The old annotation for the storage class wins over the field, even when it is empty.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {gold.storageclass.storage.k8s.io/persistentvolumeclaims: 9}
steps:
  - create: PersistentVolumeClaim a-dev/annotated
    metadata: {annotations: {volume.beta.kubernetes.io/storage-class: gold}}
    spec: {storageClassName: bronze, resources: {requests: {storage: 1Gi}}}
    admitted: true
    usage: {a: {gold.storageclass.storage.k8s.io/persistentvolumeclaims: 1}}
  - create: PersistentVolumeClaim a-dev/blank
    metadata: {annotations: {volume.beta.kubernetes.io/storage-class: ""}}
    spec: {storageClassName: gold, resources: {requests: {storage: 1Gi}}}
    admitted: true
    usage: {}
