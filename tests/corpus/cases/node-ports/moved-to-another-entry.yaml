story: An entry does not keep a port that another entry now names.
given:
  PortPool a:
    spec: {namespaceSelector: {matchLabels: {tenant: a}}, nodePorts: [30100-30109]}
  Service a-dev/web:
    spec: {type: NodePort, ports: [{name: http, port: 80, nodePort: 30105}]}
steps:
  - update: Service a-dev/web
    spec: {ports: [{name: http, port: 80}, {name: https, port: 443, nodePort: 30105}]}
    admitted: true
    fills: {spec: {ports: [{nodePort: 30100}]}}
