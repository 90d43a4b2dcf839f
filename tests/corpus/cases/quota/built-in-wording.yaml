story: A refusal lists only the keys that fail, sorted. What is used excludes what is requested.
given:
  ClusterQuota team:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {requests.memory: 8Gi, requests.cpu: 2, pods: 1}
  Pod a-dev/one:
    spec: {containers: [{name: app, resources: {requests: {cpu: 1800m, memory: 1Gi}}}]}
steps:
  - create: Pod a-prod/web
    spec: {containers: [{name: app, resources: {requests: {cpu: 500m, memory: 1Gi}}}]}
    refused: >-
      pods "web" is forbidden: exceeded quota: team, requested: pods=1,requests.cpu=500m, used:
      pods=1,requests.cpu=1800m, limited: pods=1,requests.cpu=2
