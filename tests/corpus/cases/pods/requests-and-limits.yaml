story: A pod costs the sum of its containers. A missing ephemeral-storage value adds nothing.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard:
        {count/pods: 9, pods: 9, requests.cpu: 9, limits.cpu: 9, requests.memory: 9Gi, limits.memory: 9Gi,
         ephemeral-storage: 9Gi, limits.ephemeral-storage: 9Gi}
steps:
  - create: Pod a-dev/web
    spec:
      containers:
        - name: app
          resources:
            requests: {cpu: 250m, memory: 256Mi, ephemeral-storage: 1Gi}
            limits: {cpu: 1, memory: 1Gi, ephemeral-storage: 2Gi}
        - name: log
          resources: {requests: {cpu: 50m, memory: 64Mi}, limits: {cpu: 100m, memory: 128Mi}}
    admitted: true
    usage:
      a:
        {count/pods: 1, pods: 1, requests.cpu: 300m, limits.cpu: 1100m, requests.memory: 320Mi,
         limits.memory: 1152Mi, requests.ephemeral-storage: 1Gi, limits.ephemeral-storage: 2Gi}
