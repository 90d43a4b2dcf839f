story: One byte counts, beyond the integers that a float can hold.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {requests.memory: 1Ei}}
steps:
  - create: Pod a-dev/web
    spec: {containers: [{name: app, resources: {requests: {memory: "1152921504606846977"}}}]}
    refused: >-
      pods "web" is forbidden: exceeded quota: a, requested: requests.memory=1152921504606846977, used:
      requests.memory=0, limited: requests.memory=1Ei
  - create: Pod a-dev/web
    spec: {containers: [{name: app, resources: {requests: {memory: "1152921504606846976"}}}]}
    admitted: true
