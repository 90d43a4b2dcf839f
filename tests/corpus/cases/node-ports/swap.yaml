story: Two entries can swap their ports, even in a full pool.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30101]}
  Service a-dev/web:
    spec: {type: NodePort, ports: [{name: a, port: 1, nodePort: 30100}, {name: b, port: 2, nodePort: 30101}]}
steps:
  - update: Service a-dev/web
    spec: {ports: [{name: a, port: 1, nodePort: 30101}, {name: b, port: 2, nodePort: 30100}]}
    admitted: true
    problems: []
