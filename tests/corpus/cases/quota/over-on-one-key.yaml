story: Being over the limit on one key stops only the writes that take more of that key.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.cpu: 1, pods: 5}}
  Pod a-dev/big:
    spec: {containers: [{name: app, resources: {requests: {cpu: 3}}}]}
steps:
  - create: Pod a-dev/idle
    spec: {containers: [{name: app, resources: {requests: {cpu: 0}}}]}
    admitted: true
    usage: {a: {pods: 1}}
  - create: Pod a-dev/tiny
    spec: {containers: [{name: app, resources: {requests: {cpu: 1m}}}]}
    refused: >-
      pods "tiny" is forbidden: exceeded quota: a, requested: requests.cpu=1m, used: requests.cpu=3, limited:
      requests.cpu=1
