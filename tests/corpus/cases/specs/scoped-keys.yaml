story: A scope allows only some of the standard keys, and any key with a slash.
steps:
  - create: ClusterQuota a
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      scopes: [BestEffort]
      hard: {pods: 1, requests.cpu: 1}
    refused: >-
      clusterquotas.stint.dev "a" is forbidden: spec.hard[requests.cpu]: unsupported scope applied to resource
      requests.cpu
  - create: ClusterQuota a
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      scopes: [Terminating]
      hard: {cpu: 1, ephemeral-storage: 1Gi, hugepages-2Mi: 2Mi}
    refused: >-
      clusterquotas.stint.dev "a" is forbidden: spec.hard[ephemeral-storage]: unsupported scope applied to
      resource ephemeral-storage; spec.hard[hugepages-2Mi]: unsupported scope applied to resource
      hugepages-2Mi
  - create: ClusterQuota a
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      scopes: [BestEffort]
      hard: {count/pods: 1, requests.example.com/gpu: 1}
    admitted: true
