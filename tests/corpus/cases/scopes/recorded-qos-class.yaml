story: The QoS class in a pod's status wins over what its spec suggests.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, scopes: [BestEffort], hard: {pods: 1}}
  Pod a-dev/old:
    status: {qosClass: Burstable}
steps:
  - create: Pod a-dev/web
    admitted: true
    usage: {a: {pods: {change: 1, total: 1, namespace: 1}}}
