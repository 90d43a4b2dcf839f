story: Messages use canonical text, and a sum is printed in the format of its first term that is not zero.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {requests.cpu: "1.5", requests.memory: 1.5Gi, requests.ephemeral-storage: 1000M}
steps:
  - create: Pod a-dev/web
    spec:
      containers:
        - {name: one, resources: {requests: {cpu: 0, memory: 1024Mi, ephemeral-storage: 1G}}}
        - {name: two, resources: {requests: {cpu: "1e4", memory: "1073741824", ephemeral-storage: 1Ki}}}
    refused: >-
      pods "web" is forbidden: exceeded quota: a, requested:
      requests.cpu=10e3,requests.ephemeral-storage=1000001024,requests.memory=2Gi, used:
      requests.cpu=0,requests.ephemeral-storage=0,requests.memory=0, limited:
      requests.cpu=1500m,requests.ephemeral-storage=1G,requests.memory=1536Mi
