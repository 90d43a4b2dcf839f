story: A negative amount is refused, and cannot offset another.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {requests.cpu: 1, requests.memory: 1Gi, requests.storage: 1Gi}
steps:
  - create: Pod a-dev/web
    spec:
      containers:
        - {name: one, resources: {requests: {cpu: 10, memory: -1Gi}}}
        - {name: two, resources: {requests: {cpu: -9, memory: 0}}}
    refused: >-
      pods "web" is forbidden: quota usage is negative for resource(s): requests.cpu,requests.memory
  - create: Pod a-dev/web
    spec: {overhead: {cpu: -9}, containers: [{name: app, resources: {requests: {cpu: 10, memory: 0}}}]}
    refused: >-
      pods "web" is forbidden: quota usage is negative for resource(s): requests.cpu
  - create: PersistentVolumeClaim a-dev/data
    spec: {resources: {requests: {storage: -1Gi}}}
    refused: >-
      persistentvolumeclaims "data" is forbidden: quota usage is negative for resource(s): requests.storage
