story: A LoadBalancer that allocates no node ports pays only for those that it names.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {services.nodeports: 1}}
steps:
  - create: Service a-dev/edge
    spec:
      type: LoadBalancer
      allocateLoadBalancerNodePorts: false
      ports: [{name: http, port: 80}, {name: https, port: 443, nodePort: 30443}]
    admitted: true
    usage: {a: {services.nodeports: 1}}
