story: A namespace may use all its pools, and blanks are filled from them in name order.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30200]}
  PortPool a-extra:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100, 30105-30106]}
steps:
  - create: Service a-dev/web
    spec: {type: NodePort, ports: [{name: a, port: 1}, {name: b, port: 2}, {name: c, port: 3}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30200}, {nodePort: 30100}, {nodePort: 30105}]}}
  - create: Service a-dev/gap
    spec: {type: NodePort, ports: [{port: 80, nodePort: 30101}]}
    refused: >-
      services "gap" is forbidden: spec.ports[0].nodePort: 30101 is outside PortPool a (30200) and PortPool
      a-extra (30100, 30105-30106)
