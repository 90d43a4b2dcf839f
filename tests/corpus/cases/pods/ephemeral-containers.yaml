story: An ephemeral container costs nothing and need not state any value.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 1, requests.cpu: 1}}
  Pod a-dev/web:
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
steps:
  - update: Pod a-dev/web
    subresource: ephemeralcontainers
    spec: {ephemeralContainers: [{name: debug}]}
    admitted: true
    usage: {}
