story: >-
  While a resize is infeasible the spec costs nothing, so a further resize is free. Its cost arrives with a
  status write, which is counted and never refused.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.cpu: 2}}
  Pod a-dev/web:
    spec: {containers: [{name: app, resources: {requests: {cpu: 100}}}]}
    status:
      conditions: [{type: PodResizePending, status: "False", reason: Infeasible}]
      containerStatuses: [{name: app, resources: {requests: {cpu: 1}}}]
steps:
  - update: Pod a-dev/web
    subresource: resize
    spec: {containers: [{name: app, resources: {requests: {cpu: 4}}}]}
    admitted: true
    usage: {}
  - update: Pod a-dev/web
    subresource: status
    status: {conditions: []}
    admitted: true
  - create: Pod a-dev/next
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
    refused: >-
      pods "next" is forbidden: exceeded quota: a, requested: requests.cpu=1, used: requests.cpu=4, limited:
      requests.cpu=2
