story: A resize pays the difference, and is refused if that does not fit.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.cpu: 2}}
  Pod a-dev/web:
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
steps:
  - update: Pod a-dev/web
    subresource: resize
    spec: {containers: [{name: app, resources: {requests: {cpu: 1500m}}}]}
    admitted: true
    usage: {a: {requests.cpu: {change: 500m, total: 1500m, namespace: 1500m}}}
  - update: Pod a-dev/web
    subresource: resize
    spec: {containers: [{name: app, resources: {requests: {cpu: 3}}}]}
    refused: >-
      pods "web" is forbidden: exceeded quota: a, requested: requests.cpu=1500m, used: requests.cpu=1500m,
      limited: requests.cpu=2
