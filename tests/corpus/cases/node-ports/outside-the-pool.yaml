story: A tenant's ports must lie in its pool, whose ends are both included. Every violation is listed.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109]}
steps:
  - create: Service a-dev/web
    spec: {type: NodePort, ports: [{name: a, port: 1, nodePort: 30099}, {name: b, port: 2, nodePort: 30110}]}
    refused: >-
      services "web" is forbidden: spec.ports[0].nodePort: 30099 is outside PortPool a (30100-30109);
      spec.ports[1].nodePort: 30110 is outside PortPool a (30100-30109)
  - create: Service a-dev/web
    spec: {type: NodePort, ports: [{name: a, port: 1, nodePort: 30100}, {name: b, port: 2, nodePort: 30109}]}
    admitted: true
