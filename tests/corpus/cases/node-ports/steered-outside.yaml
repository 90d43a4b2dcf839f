story: A namespace without a pool gets free ports outside everyone's pools, above the static band.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30087-30099]}
  Service b-dev/old:
    spec: {type: NodePort, ports: [{port: 80, nodePort: 30100}]}
steps:
  - create: Service lone/web
    spec: {type: NodePort, ports: [{name: http, port: 80}, {name: https, port: 443}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30086}, {nodePort: 30101}]}}
