story: An extended resource is charged by request. Pods that do not ask for it need not say so.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.example.com/gpu: 2}}
  Pod a-dev/train:
    spec:
      containers: [{name: app, resources: {requests: {example.com/gpu: 2}, limits: {example.com/gpu: 2}}}]
steps:
  - create: Pod a-prod/infer
    spec:
      containers: [{name: app, resources: {requests: {example.com/gpu: 1}, limits: {example.com/gpu: 1}}}]
    refused: >-
      pods "infer" is forbidden: exceeded quota: a, requested: requests.example.com/gpu=1, used:
      requests.example.com/gpu=2, limited: requests.example.com/gpu=2
  - create: Pod a-prod/web
    admitted: true
    usage: {}
