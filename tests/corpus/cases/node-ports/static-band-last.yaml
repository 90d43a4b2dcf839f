story: The static band is used once the rest is gone. After that the refusal says what to do.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30001-32766]}
steps:
  - create: Service lone/web
    spec: {type: NodePort, ports: [{name: http, port: 80}, {name: https, port: 443}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 32767}, {nodePort: 30000}]}}
  - create: Service lone/more
    spec: {type: NodePort, ports: [{port: 80}]}
    refused: >-
      services "more" is forbidden: spec.ports[0].nodePort: the node port range 30000-32767 is full outside
      the PortPools; give this namespace a PortPool or widen --service-node-port-range
