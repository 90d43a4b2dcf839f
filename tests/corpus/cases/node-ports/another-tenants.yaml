story: No other namespace may take a pool's ports, whether or not it has a pool. The rest are anyone's.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109]}
  PortPool b:
    spec: {namespaceSelector: {matchLabels: {tenant: b}}, nodePorts: [30200-30209]}
steps:
  - create: Service b-dev/web
    spec: {type: NodePort, ports: [{port: 80, nodePort: 30100}]}
    refused: >-
      services "web" is forbidden: spec.ports[0].nodePort: 30100 belongs to PortPool a, which does not select
      this namespace
  - create: Service lone/web
    spec: {type: LoadBalancer, ports: [{port: 80, nodePort: 30209}]}
    refused: >-
      services "web" is forbidden: spec.ports[0].nodePort: 30209 belongs to PortPool b, which does not select
      this namespace
  - create: Service lone/web
    spec: {type: NodePort, ports: [{port: 80, nodePort: 30110}]}
    admitted: true
