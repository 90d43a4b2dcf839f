story: Without any PortPool, the choice of ports is left to the API server.
given:
  ClusterQuota a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, hard: {services: 9}}
steps:
  - create: Service a-dev/web
    spec: {type: NodePort, ports: [{port: 80}]}
    admitted: true
