story: With allocateLoadBalancerNodePorts off, only the health check port is filled. Named ports are checked.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109]}
steps:
  - create: Service a-dev/web
    spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{port: 80, nodePort: 31000}]}
    refused: >-
      services "web" is forbidden: spec.ports[0].nodePort: 31000 is outside PortPool a (30100-30109)
  - create: Service a-dev/web
    spec:
      type: LoadBalancer
      allocateLoadBalancerNodePorts: false
      externalTrafficPolicy: Local
      ports: [{port: 80}]
    admitted: true
    fills: {spec: {healthCheckNodePort: 30100}}
