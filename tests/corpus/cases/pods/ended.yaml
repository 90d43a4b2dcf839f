story: A pod that has succeeded or failed costs only count/pods.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {count/pods: 3, pods: 1, requests.cpu: 1}}
  Pod a-dev/done:
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
    status: {phase: Succeeded}
  Pod a-dev/broken:
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
    status: {phase: Failed}
steps:
  - create: Pod a-dev/web
    spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}
    admitted: true
    usage:
      a:
        count/pods: {change: 1, total: 3, namespace: 3}
        pods: {change: 1, total: 1, namespace: 1}
        requests.cpu: {change: 1, total: 1, namespace: 1}
