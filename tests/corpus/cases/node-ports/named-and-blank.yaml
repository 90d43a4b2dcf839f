story: A blank is never filled with a port that a later entry of the same Service names.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30101]}
steps:
  - create: Service a-dev/web
    spec: {type: NodePort, ports: [{name: http, port: 80}, {name: https, port: 443, nodePort: 30100}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30101}]}}
