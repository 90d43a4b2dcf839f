story: >-
  Each type of Service costs its own keys. Node ports are counted by entry, and the health check's is free.
given:
  ClusterQuota a:
    spec:
      namespaceSelector: {matchLabels: {tenant: a}}
      hard: {services: 9, services.loadbalancers: 9, services.nodeports: 9}
steps:
  - create: Service a-dev/inside
    spec: {ports: [{port: 80}]}
    admitted: true
    usage: {a: {count/services: 1}}
  - create: Service a-dev/dns
    spec:
      type: NodePort
      ports: [{name: tcp, port: 53, nodePort: 30053}, {name: udp, port: 53, protocol: UDP, nodePort: 30053}]
    admitted: true
    usage: {a: {count/services: 1, services.nodeports: 2}}
  - create: Service a-prod/edge
    spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30999, ports: [{port: 80}]}
    admitted: true
    usage:
      a:
        count/services: 1
        services.loadbalancers: 1
        services.nodeports: {change: 1, total: 3, namespace: 1}
