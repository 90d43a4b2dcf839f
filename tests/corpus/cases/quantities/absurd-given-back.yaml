story: When an absurd pod is deleted, what the others take is still known exactly.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.cpu: 1}}
  Pod a-dev/absurd:
    spec: {containers: [{name: app, resources: {requests: {cpu: "1e40"}}}]}
  Pod a-dev/small:
    spec: {containers: [{name: app, resources: {requests: {cpu: 999m}}}]}
steps:
  - delete: Pod a-dev/absurd
    admitted: true
  - create: Pod a-dev/web
    spec: {containers: [{name: app, resources: {requests: {cpu: 1m}}}]}
    admitted: true
    usage: {a: {requests.cpu: {change: 1m, total: 1, namespace: 1}}}
