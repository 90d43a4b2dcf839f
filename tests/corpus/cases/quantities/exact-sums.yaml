story: Sums are exact. In floating point, 0.1 and 0.2 would not fit in 0.3.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.cpu: 0.3}}
  Pod a-dev/one:
    spec: {containers: [{name: app, resources: {requests: {cpu: 0.1}}}]}
steps:
  - create: Pod a-dev/two
    spec: {containers: [{name: app, resources: {requests: {cpu: "0.2"}}}]}
    admitted: true
    usage: {a: {requests.cpu: {change: 200m, total: 300m, namespace: 300m}}}
