story: Kubernetes caps a quantity with a binary suffix at 2^63 - 1, so 100Ei costs no more than 8Ei.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.memory: 8Ei}}
steps:
  - create: Pod a-dev/web
    spec: {containers: [{name: app, resources: {requests: {memory: 100Ei}}}]}
    admitted: true
    usage: {a: {requests.memory: "9223372036854775807"}}
