story: A claim is charged overall and under its storage class.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard:
        persistentvolumeclaims: 9
        requests.storage: 100Gi
        gold.storageclass.storage.k8s.io/persistentvolumeclaims: 9
        gold.storageclass.storage.k8s.io/requests.storage: 10Gi
steps:
  - create: PersistentVolumeClaim a-dev/fast
    spec: {storageClassName: gold, resources: {requests: {storage: 8Gi}}}
    admitted: true
    usage:
      a:
        count/persistentvolumeclaims: 1
        requests.storage: 8Gi
        gold.storageclass.storage.k8s.io/persistentvolumeclaims: 1
        gold.storageclass.storage.k8s.io/requests.storage: 8Gi
  - create: PersistentVolumeClaim a-prod/fast
    spec: {storageClassName: gold, resources: {requests: {storage: 3Gi}}}
    refused: >-
      persistentvolumeclaims "fast" is forbidden: exceeded quota: a, requested:
      gold.storageclass.storage.k8s.io/requests.storage=3Gi, used:
      gold.storageclass.storage.k8s.io/requests.storage=8Gi, limited:
      gold.storageclass.storage.k8s.io/requests.storage=10Gi
  - create: PersistentVolumeClaim a-prod/slow
    spec: {storageClassName: bronze, resources: {requests: {storage: 3Gi}}}
    admitted: true
    usage:
      a: {count/persistentvolumeclaims: 1, requests.storage: {change: 3Gi, total: 11Gi, namespace: 3Gi}}
