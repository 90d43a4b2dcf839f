story: The TCP and UDP entries of one port share a number, whether it is filled in or named by either.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30101]}
steps:
  - create: Service a-dev/dns
    spec: {type: NodePort, ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30100}, {nodePort: 30100}]}}
  - create: Service a-prod/dns
    spec:
      type: NodePort
      ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP, nodePort: 30101}]
    admitted: true
    fills: {spec: {ports: [{nodePort: 30101}]}}
    problems: []
