story: A pool that only warns still fills blanks. It admits what it would refuse, and says so.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100], enforcement: Warn}
steps:
  - create: Service a-dev/web
    spec: {type: NodePort, ports: [{name: http, port: 80}, {name: https, port: 443, nodePort: 31000}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30100}]}}
    warnings: ["spec.ports[1].nodePort: 31000 is outside PortPool a (30100)"]
  - create: Service a-dev/more
    spec: {type: NodePort, ports: [{port: 80}]}
    admitted: true
    warnings: ["spec.ports[0].nodePort: PortPool a is full; widen its spec.nodePorts"]
