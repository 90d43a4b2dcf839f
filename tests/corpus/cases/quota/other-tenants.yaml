story: A full quota neither counts nor stops the pods of namespaces that it does not select.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {pods: 1}}
  ClusterQuota b:
    spec: {namespaceSelector: {matchLabels: {tenant: b}}, hard: {pods: 1}}
  Pod a-dev/one: {}
steps:
  - create: Pod b-dev/web
    admitted: true
    usage: {b: {pods: {change: 1, total: 1, namespace: 1}}}
  - create: Pod lone/web
    admitted: true
    usage: {}
