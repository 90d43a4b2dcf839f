story: Shrinking frees nothing until the kubelet reports it.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.cpu: 2}}
  Pod a-dev/web:
    spec: {containers: [{name: app, resources: {requests: {cpu: 2}}}]}
    status: {containerStatuses: [{name: app, resources: {requests: {cpu: 2}}}]}
steps:
  - update: Pod a-dev/web
    subresource: resize
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
    admitted: true
    usage: {}
  - create: Pod a-dev/next
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
    refused: >-
      pods "next" is forbidden: exceeded quota: a, requested: requests.cpu=1, used: requests.cpu=2, limited:
      requests.cpu=2
  - update: Pod a-dev/web
    subresource: status
    status: {containerStatuses: [{name: app, resources: {requests: {cpu: 1}}}]}
    admitted: true
  - create: Pod a-dev/next
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
    admitted: true
