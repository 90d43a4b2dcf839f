story: Ports left unset get the pool's next free ones.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109]}
  Service a-prod/old:
    spec: {type: NodePort, ports: [{port: 80, nodePort: 30100}]}
steps:
  - create: Service a-dev/web
    spec: {type: NodePort, ports: [{name: http, port: 80}, {name: https, port: 443}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30101}, {nodePort: 30102}]}}
