story: Where an init container only equals the containers, the containers' format is the one printed.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.memory: 1Mi}}
steps:
  - create: Pod a-dev/web
    spec:
      initContainers: [{name: init, resources: {requests: {memory: "1073741824"}}}]
      containers: [{name: app, resources: {requests: {memory: 1Gi}}}]
    refused: >-
      pods "web" is forbidden: exceeded quota: a, requested: requests.memory=1Gi, used: requests.memory=0,
      limited: requests.memory=1Mi
