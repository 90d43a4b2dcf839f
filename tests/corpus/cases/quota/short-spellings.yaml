story: A refusal spells each key as the quota does, and both spellings of one amount are enforced.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {cpu: 1, requests.cpu: 2, memory: 1Gi}}
steps:
  - create: Pod a-dev/web
    spec: {containers: [{name: app, resources: {requests: {cpu: 3, memory: 2Gi}}}]}
    refused: >-
      pods "web" is forbidden: exceeded quota: a, requested: cpu=3,memory=2Gi,requests.cpu=3, used:
      cpu=0,memory=0,requests.cpu=0, limited: cpu=1,memory=1Gi,requests.cpu=2
  - create: Pod a-dev/web
    spec: {containers: [{name: app, resources: {requests: {cpu: 1, memory: 1Gi}}}]}
    admitted: true
    usage: {a: {requests.cpu: 1, requests.memory: 1Gi}}
