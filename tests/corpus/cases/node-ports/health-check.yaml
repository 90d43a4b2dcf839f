story: The health check port is held to the pool, filled from it, and kept by a replace that omits it.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109]}
steps:
  - create: Service a-dev/web
    spec:
      type: LoadBalancer
      externalTrafficPolicy: Local
      healthCheckNodePort: 31000
      ports: [{port: 80, nodePort: 30100}]
    refused: >-
      services "web" is forbidden: spec.healthCheckNodePort: 31000 is outside PortPool a (30100-30109)
  - create: Service a-dev/web
    spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30100}], healthCheckNodePort: 30101}}
  - update: Service a-dev/web
    spec: {healthCheckNodePort: null}
    admitted: true
    fills: {spec: {healthCheckNodePort: 30101}}
